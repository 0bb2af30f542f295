// Before the change: the sum of a column stays in a register.
__global__ void base(const float *rows, float *sums) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x, size = gridDim.x * blockDim.x;
  float sum = 0;
  for (int row = 0; row < 8; row++)
    sum += rows[row * size + id];
  sums[id] = sum;
}

// Shorter, but `sums` might overlap `rows`, so every partial sum is stored.
__global__ void guilty(const float *rows, float *sums) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x, size = gridDim.x * blockDim.x;
  sums[id] = 0;
  for (int row = 0; row < 8; row++)
    sums[id] += rows[row * size + id];
}

// `__restrict__` rules the overlap out, and the optimizer stores once.
__global__ void repaired(const float *__restrict__ rows, float *__restrict__ sums) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x, size = gridDim.x * blockDim.x;
  sums[id] = 0;
  for (int row = 0; row < 8; row++)
    sums[id] += rows[row * size + id];
}
