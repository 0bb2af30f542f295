// Two threads can read the same count, and then one of their additions is lost.
__global__ void guilty(const unsigned *keys, unsigned *counts) {
  counts[keys[blockIdx.x * blockDim.x + threadIdx.x] % 16]++;
}

// The read and the write are one step.
__global__ void repaired(const unsigned *keys, unsigned *counts) {
  atomicAdd(&counts[keys[blockIdx.x * blockDim.x + threadIdx.x] % 16], 1);
}
