struct Body {
  float x, y, z, mass;
};

// One member of each struct is wanted, but memory delivers all four.
__global__ void guilty(const Body *bodies, float *weights) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  weights[id] = 9.81f * bodies[id].mass;
}

// The masses have an array of their own.
__global__ void repaired(const float *masses, float *weights) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  weights[id] = 9.81f * masses[id];
}
