// Before the change: the sum of a column stays in a register.
kernel void base(global const float *rows, global float *sums) {
  size_t id = get_global_id(0), size = get_global_size(0);
  float sum = 0;
  for (int row = 0; row < 8; row++)
    sum += rows[row * size + id];
  sums[id] = sum;
}

// Shorter, but `sums` might overlap `rows`, so every partial sum is stored.
kernel void guilty(global const float *rows, global float *sums) {
  size_t id = get_global_id(0), size = get_global_size(0);
  sums[id] = 0;
  for (int row = 0; row < 8; row++)
    sums[id] += rows[row * size + id];
}

// `restrict` rules the overlap out, and the optimizer stores once.
kernel void repaired(global const float *restrict rows, global float *restrict sums) {
  size_t id = get_global_id(0), size = get_global_size(0);
  sums[id] = 0;
  for (int row = 0; row < 8; row++)
    sums[id] += rows[row * size + id];
}
