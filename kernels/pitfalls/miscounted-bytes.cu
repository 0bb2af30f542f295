// Counted as a copy, a read and a write for each element; but few elements pass the test.
__global__ void guilty(const float *values, float *kept) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  float value = values[id];
  if (value > 0.9f)
    kept[id] = value;
}

// Every element is written.
__global__ void repaired(const float *values, float *kept) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  float value = values[id];
  kept[id] = value > 0.9f ? value : 0;
}
