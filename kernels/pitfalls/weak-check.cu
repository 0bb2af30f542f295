// The kernel is right, but --atol 0.01 would also pass one that only copied its input.
__global__ void guilty(const float *in, float *out) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  out[id] = 0.999f * in[id];
}

// The repair is in the command: without --atol, the derived tolerance fails a copy.
__global__ void repaired(const float *in, float *out) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  out[id] = 0.999f * in[id];
}

__global__ void reference(const float *in, float *out) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  out[id] = in[id] - 0.001f * in[id];
}
