// The search starts from zero, so a row of negative numbers has the wrong maximum.
__global__ void guilty(const float2 *rows, float *out) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  float2 row = rows[id];
  out[id] = fmaxf(fmaxf(0.0f, row.x), row.y);
}

// It starts below every number.
__global__ void repaired(const float2 *rows, float *out) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  float2 row = rows[id];
  out[id] = fmaxf(fmaxf(-INFINITY, row.x), row.y);
}

__global__ void reference(const float2 *rows, float *out) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  float2 row = rows[id];
  out[id] = fmaxf(row.x, row.y);
}
