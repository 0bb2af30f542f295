// Each iteration replaces the value of the one before, so only the last load matters.
kernel void guilty(global const float *rows, global float *results) {
  size_t id = get_global_id(0), size = get_global_size(0);
  float value = 0;
  for (int row = 0; row < 4; row++)
    value = rows[row * size + id];
  results[id] = value;
}

// The result depends on every load.
kernel void repaired(global const float *rows, global float *results) {
  size_t id = get_global_id(0), size = get_global_size(0);
  float value = 0;
  for (int row = 0; row < 4; row++)
    value += rows[row * size + id];
  results[id] = value;
}
