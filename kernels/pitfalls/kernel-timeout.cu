// A word of zeros has no lowest bit, so the search for one never ends.
__global__ void guilty(const unsigned *words, unsigned *odd_parts) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x, word = words[id];
  while (word % 2 == 0) word /= 2;
  odd_parts[id] = word;
}

// Zero ends the search too.
__global__ void repaired(const unsigned *words, unsigned *odd_parts) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x, word = words[id];
  while (word != 0 && word % 2 == 0) word /= 2;
  odd_parts[id] = word;
}
