// The loop is meant to lengthen the measurement, but its load runs once, before it.
__global__ void guilty(const float *samples, float *levels, int passes) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  float level = 0;
  for (int pass = 0; pass < passes; pass++)
    level = 0.5f * level + samples[id];
  levels[id] = level;
}

// Each pass reads a new element.
__global__ void repaired(const float *samples, float *levels, int passes) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x, size = gridDim.x * blockDim.x;
  float level = 0;
  for (int pass = 0; pass < passes; pass++)
    level = 0.5f * level + samples[pass * size + id];
  levels[id] = level;
}
