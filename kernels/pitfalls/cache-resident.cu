// Every byte is counted rightly, but so few of them stay in the cache between launches.
__global__ void guilty(const float *from, float *to) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  to[id] = from[id];
}

// Four times the threads copy four floats each.
__global__ void repaired(const float4 *from, float4 *to) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  to[id] = from[id];
}
