// Counted as 32 multiply-adds, but each one starts from the input, so only the last is needed.
__global__ void guilty(float *values) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  float start = values[id], value = 0;
  for (int i = 0; i < 32; i++)
    value = start * 0.75f + 1;
  values[id] = value;
}

// Each one needs the one before, which takes the time that the arithmetic units need.
__global__ void repaired(float *values) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  float value = values[id];
  for (int i = 0; i < 32; i++)
    value = value * 0.75f + 1;
  values[id] = value;
}
