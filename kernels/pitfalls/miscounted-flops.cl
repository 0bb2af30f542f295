// The benchmark counts a multiply-add for each element, but the kernel only adds.
kernel void guilty(global const float *x, global float *y) {
  size_t id = get_global_id(0);
  y[id] += x[id];
}

// Two operations for each element, as counted.
kernel void repaired(global const float *x, global float *y) {
  size_t id = get_global_id(0);
  y[id] += 2.5f * x[id];
}
