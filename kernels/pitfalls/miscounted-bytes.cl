// Counted as a copy, a read and a write for each element; but few elements pass the test.
kernel void guilty(global const float *values, global float *kept) {
  size_t id = get_global_id(0);
  float value = values[id];
  if (value > 0.9f)
    kept[id] = value;
}

// Every element is written.
kernel void repaired(global const float *values, global float *kept) {
  size_t id = get_global_id(0);
  float value = values[id];
  kept[id] = value > 0.9f ? value : 0;
}
