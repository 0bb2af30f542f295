// The integer division is 0, so every result is 0, whichever element was read.
__global__ void guilty(const int *values, int *scaled) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  scaled[id] = values[id] / 1000 * 750;
}

// Multiplying first keeps the input in the output.
__global__ void repaired(const int *values, int *scaled) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  scaled[id] = values[id] * 750 / 1000;
}
