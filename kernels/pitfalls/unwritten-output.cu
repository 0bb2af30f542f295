// Four elements at a time leave out the last n % 4.
__global__ void guilty(const float *in, float *out, unsigned n) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  if (id < n / 4) {
    float4 v = reinterpret_cast<const float4 *>(in)[id];
    reinterpret_cast<float4 *>(out)[id] = make_float4(-v.x, -v.y, -v.z, -v.w);
  }
}

// The first threads also take one of the rest each.
__global__ void repaired(const float *in, float *out, unsigned n) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  if (id < n / 4) {
    float4 v = reinterpret_cast<const float4 *>(in)[id];
    reinterpret_cast<float4 *>(out)[id] = make_float4(-v.x, -v.y, -v.z, -v.w);
  }
  if (id < n % 4) out[n - 1 - id] = -in[n - 1 - id];
}

__global__ void reference(const float *in, float *out, unsigned n) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  if (id < n) out[id] = -in[id];
}
