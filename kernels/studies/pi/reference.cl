// The right answers, from one work-item.

#pragma OPENCL FP_CONTRACT OFF

kernel void flag_serial(global const float* restrict xy, global uint* restrict flags, uint n) {
  for (uint i = 0; i < n; ++i) {
    const float x = xy[2 * i], y = xy[2 * i + 1];
    flags[i] = x * x + y * y > 1.0f ? 0 : 1;
  }
}

kernel void count_serial(global const float* xy, global uint* total, uint n) {
  uint outside = 0;
  for (uint i = 0; i < n; ++i) {
    const float x = xy[2 * i], y = xy[2 * i + 1];
    if (x * x + y * y > 1.0f) ++outside;
  }
  *total = n - outside;
}
