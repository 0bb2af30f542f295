// The last thread has no right-hand neighbour.
__global__ void guilty(const float *in, float *out) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  out[id] = in[id + 1] - in[id];
}

// The index stops at the last element.
__global__ void repaired(const float *in, float *out) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x, last = gridDim.x * blockDim.x - 1;
  out[id] = in[min(id + 1, last)] - in[id];
}
