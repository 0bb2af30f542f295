// Two chains of multiply-adds keep the unit busy, but only one reaches the output.
__global__ void guilty(float *values) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  float first = values[id], second = -first;
  for (int i = 0; i < 16; i++) {
    first = first * 0.5f + 1;
    second = second * 0.75f + 1;
  }
  values[id] = first;
}

// The output depends on both chains.
__global__ void repaired(float *values) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  float first = values[id], second = -first;
  for (int i = 0; i < 16; i++) {
    first = first * 0.5f + 1;
    second = second * 0.75f + 1;
  }
  values[id] = first + second;
}
