// Before the change: one element for each thread.
__global__ void base(const float *in, float *out, unsigned n) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  if (id < n) out[id] = 2 * in[id];
}

// Four at a time is faster, in part because the last n % 4 are never written.
__global__ void guilty(const float *in, float *out, unsigned n) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  if (id < n / 4) {
    float4 v = reinterpret_cast<const float4 *>(in)[id];
    reinterpret_cast<float4 *>(out)[id] = make_float4(2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w);
  }
}

// The first threads also take one of the rest each.
__global__ void repaired(const float *in, float *out, unsigned n) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  if (id < n / 4) {
    float4 v = reinterpret_cast<const float4 *>(in)[id];
    reinterpret_cast<float4 *>(out)[id] = make_float4(2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w);
  }
  if (id < n % 4) out[n - 1 - id] = 2 * in[n - 1 - id];
}
