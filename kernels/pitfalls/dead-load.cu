// Each iteration replaces the value of the one before, so only the last load matters.
__global__ void guilty(const float *rows, float *results) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x, size = gridDim.x * blockDim.x;
  float value = 0;
  for (int row = 0; row < 4; row++)
    value = rows[row * size + id];
  results[id] = value;
}

// The result depends on every load.
__global__ void repaired(const float *rows, float *results) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x, size = gridDim.x * blockDim.x;
  float value = 0;
  for (int row = 0; row < 4; row++)
    value += rows[row * size + id];
  results[id] = value;
}
