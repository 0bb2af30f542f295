// A row has 256 elements, but the mask keeps every thread in the first row. A cache serves it,
// faster than memory could.
__global__ void guilty(const float4 *image, float *brightness) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  float4 pixel = image[id & 255];
  brightness[id] = pixel.x + pixel.y + pixel.z + pixel.w;
}

// Each thread reads its own pixel, which takes the time that memory needs.
__global__ void repaired(const float4 *image, float *brightness) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  float4 pixel = image[id];
  brightness[id] = pixel.x + pixel.y + pixel.z + pixel.w;
}
