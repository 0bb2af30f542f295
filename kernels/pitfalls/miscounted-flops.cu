// The benchmark counts a multiply-add for each element, but the kernel only adds.
__global__ void guilty(const float *x, float *y) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  y[id] += x[id];
}

// Two operations for each element, as counted.
__global__ void repaired(const float *x, float *y) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  y[id] += 2.5f * x[id];
}
