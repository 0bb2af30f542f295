// Counted as 32 multiply-adds, but each one starts from the input, so only the last is needed.
kernel void guilty(global float *values) {
  size_t id = get_global_id(0);
  float start = values[id], value = 0;
  for (int i = 0; i < 32; i++)
    value = start * 0.75f + 1;
  values[id] = value;
}

// Each one needs the one before, which takes the time that the arithmetic units need.
kernel void repaired(global float *values) {
  size_t id = get_global_id(0);
  float value = values[id];
  for (int i = 0; i < 32; i++)
    value = value * 0.75f + 1;
  values[id] = value;
}
