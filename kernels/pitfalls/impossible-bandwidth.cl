// A row has 256 elements, but the mask keeps every work-item in the first row. A cache serves it,
// faster than memory could.
kernel void guilty(global const float4 *image, global float *brightness) {
  size_t id = get_global_id(0);
  float4 pixel = image[id & 255];
  brightness[id] = pixel.x + pixel.y + pixel.z + pixel.w;
}

// Each work-item reads its own pixel, which takes the time that memory needs.
kernel void repaired(global const float4 *image, global float *brightness) {
  size_t id = get_global_id(0);
  float4 pixel = image[id];
  brightness[id] = pixel.x + pixel.y + pixel.z + pixel.w;
}
