// The input serves as scratch space, so only the first launch sees the caller's data.
__global__ void guilty(float *in, float *out) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  in[id] *= in[id];
  out[id] = in[id] + 1;
}

// The square stays in a register.
__global__ void repaired(float *in, float *out) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  float square = in[id] * in[id];
  out[id] = square + 1;
}

__global__ void reference(float *in, float *out) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  out[id] = in[id] * in[id] + 1;
}
