// Each store hides the one before, so only the last reaches memory.
__global__ void guilty(unsigned *hashes) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  for (unsigned round = 0; round < 4; round++)
    hashes[id] = (id + round) * 2654435761u;
}

// Each round has a row of its own.
__global__ void repaired(unsigned *hashes) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x, size = gridDim.x * blockDim.x;
  for (unsigned round = 0; round < 4; round++)
    hashes[round * size + id] = (id + round) * 2654435761u;
}
