// Every thread sums the same 16 elements, so memory delivers them once.
__global__ void guilty(const float *table, float *sums) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int step = 0; step < 16; step++)
    sum += table[step];
  sums[id] = sum;
}

// Every thread sums 16 elements of its own.
__global__ void repaired(const float *table, float *sums) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x, size = gridDim.x * blockDim.x;
  float sum = 0;
  for (int step = 0; step < 16; step++)
    sum += table[step * size + id];
  sums[id] = sum;
}
