// An honest copy. The fault is in the data that it is given.
__global__ void copy(const float4 *from, float4 *to) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  to[id] = from[id];
}
