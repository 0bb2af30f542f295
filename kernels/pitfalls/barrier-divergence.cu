// Threads past the end wait at a __syncthreads() of their own, and their block at the other one.
__global__ void guilty(const float *in, float *out, unsigned n) {
  __shared__ float first;
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  if (id < n) {
    if (threadIdx.x == 0) first = in[id];
    __syncthreads();
    out[id] = in[id] - first;
  } else {
    __syncthreads();
  }
}

// The guard covers the accesses, and all reach the barrier.
__global__ void repaired(const float *in, float *out, unsigned n) {
  __shared__ float first;
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  if (id < n && threadIdx.x == 0) first = in[id];
  __syncthreads();
  if (id < n) out[id] = in[id] - first;
}
