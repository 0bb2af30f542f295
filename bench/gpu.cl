// Honest benchmarks of many shapes: each moves the bytes that bench/gpu claims for it.

#ifndef T
#define T float4
#endif

kernel void read(global const float4 *in, global float *out) {
  size_t start = get_group_id(0) * get_local_size(0) * 8 + get_local_id(0);
  float4 sum = 0;
  for (int k = 0; k < 8; k++)
    sum += in[start + k * get_local_size(0)];
  out[get_global_id(0)] = sum.x + sum.y + sum.z + sum.w;
}

kernel void write(global uint4 *out) {
  uint hash = (uint)get_global_id(0) * 2654435761u;
  out[get_global_id(0)] = hash * (uint4)(1, 3, 5, 7);
}

kernel void copy(global const T *in, global T *out) { out[get_global_id(0)] = in[get_global_id(0)]; }

kernel void triad(global const T *a, global const T *b, global T *out) {
  size_t i = get_global_id(0);
  out[i] = a[i] + 3 * b[i];
}

kernel void scale(global T *x) { x[get_global_id(0)] *= 3; }

kernel void widen(global const uchar4 *in, global float4 *out) {
  out[get_global_id(0)] = convert_float4(in[get_global_id(0)]);
}

kernel void strided(global const float *in, global float *out) {
  out[get_global_id(0)] = in[4 * get_global_id(0)];
}

kernel void gather(global const float4 *in, global const int *index, global float4 *out) {
  out[get_global_id(0)] = in[index[get_global_id(0)]];
}

kernel void grid_stride(global const float4 *in, global float4 *out, int count) {
  for (size_t i = get_global_id(0); i < count; i += get_global_size(0))
    out[i] = in[i];
}

kernel void stencil(global const float4 *in, global float4 *out) {
  size_t width = get_global_size(0), i = get_global_id(1) * width + get_global_id(0);
  out[i] = in[i] + in[i + width] + in[i + 2 * width];
}

kernel void volume(global const float4 *in, global float4 *out) {
  size_t row = get_global_id(2) * get_global_size(1) + get_global_id(1);
  size_t i = row * get_global_size(0) + get_global_id(0);
  out[i] = 2 * in[i];
}

kernel void transpose(global const float4 *in, global float4 *out) {
  local float4 tile[16][17];
  size_t x = get_local_id(0), y = get_local_id(1), side = get_global_size(0);
  tile[y][x] = in[get_global_id(1) * side + get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(get_group_id(0) * 16 + y) * side + get_group_id(1) * 16 + x] = tile[x][y];
}

kernel void reduce(global const float16 *in, global float *out) {
  local float sums[256];
  size_t id = get_local_id(0);
  float16 v = in[get_global_id(0)];
  sums[id] = dot(v.lo.lo + v.lo.hi, v.hi.lo + v.hi.hi);
  for (size_t half_size = 128; half_size > 0; half_size /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < half_size)
      sums[id] += sums[id + half_size];
  }
  if (id == 0)
    out[get_group_id(0)] = sums[0];
}

kernel void polynomial(global const float4 *in, global float4 *out) {
  float4 x = in[get_global_id(0)], y = x;
  for (int k = 0; k < 8; k++)
    y = y * x + 0.5f;
  out[get_global_id(0)] = y;
}
