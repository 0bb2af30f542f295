// This kernel once had a race. It was repaired, and its allowance was forgotten.
__global__ void count(const unsigned *keys, unsigned *counts) {
  atomicAdd(&counts[keys[blockIdx.x * blockDim.x + threadIdx.x] % 16], 1);
}
