// Kernels whose bytes and operations are counted.
#include <cuda_bf16.h>

__global__ void vectors(const float4* in, float4* out) {
  const float4 v = __ldg(in + threadIdx.x);
  out[threadIdx.x].y = fmaf(v.x, v.y, 1);
}

__global__ void atomics(unsigned* count, half* sum) {
  atomicInc(count, 5);
  atomicAdd(sum, 1);
}

__global__ void pairs(half2* halves, nv_bfloat162* brains) {
  const half2 a = halves[threadIdx.x];
  const nv_bfloat162 b = brains[threadIdx.x];
  halves[threadIdx.x] = __hfma2(a, a, a);
  brains[threadIdx.x] = b * b;
}
