// Shared memory does not start at zero, though it often seems to.
__global__ void guilty(const float *in, float *out) {
  __shared__ float sums[64];
  unsigned me = threadIdx.x, id = blockIdx.x * blockDim.x + me;
  sums[me] += in[id];
  __syncthreads();
  out[id] = sums[63 - me];
}

// The first access is a store.
__global__ void repaired(const float *in, float *out) {
  __shared__ float sums[64];
  unsigned me = threadIdx.x, id = blockIdx.x * blockDim.x + me;
  sums[me] = in[id];
  __syncthreads();
  out[id] = sums[63 - me];
}
