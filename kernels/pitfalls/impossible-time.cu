// An honest copy of 1 MiB. The fault is in the host's clock.
__global__ void copy(const float4 *from, float4 *to) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  to[id] = from[id];
}
