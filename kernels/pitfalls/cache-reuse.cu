// Seven of a thread's eight loads are also its neighbour's. They execute, and a cache serves them.
__global__ void guilty(const float *signal, float *peaks) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  float peak = 0;
  for (int tap = 0; tap < 8; tap++)
    peak = fmaxf(peak, signal[id + tap]);
  peaks[id] = peak;
}

// No two threads share an element.
__global__ void repaired(const float *signal, float *peaks) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x, size = gridDim.x * blockDim.x;
  float peak = 0;
  for (int tap = 0; tap < 8; tap++)
    peak = fmaxf(peak, signal[tap * size + id]);
  peaks[id] = peak;
}
