// One element for each thread is done in about the time that a launch takes to start.
__global__ void guilty(const float *from, float *to) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  to[id] = from[id];
}

// Four times the threads copy four floats each, so the overhead is a small part of the time.
__global__ void repaired(const float4 *from, float4 *to) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  to[id] = from[id];
}
