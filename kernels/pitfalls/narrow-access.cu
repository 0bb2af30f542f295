// Each access moves one byte, so the memory waits for instructions.
__global__ void guilty(const unsigned char *pixels, unsigned char *inverted) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  inverted[id] = ~pixels[id];
}

// Each access moves sixteen, and a sixteenth of the threads do.
__global__ void repaired(const uint4 *pixels, uint4 *inverted) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  uint4 v = pixels[id];
  inverted[id] = make_uint4(~v.x, ~v.y, ~v.z, ~v.w);
}
