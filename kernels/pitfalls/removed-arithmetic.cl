// Two chains of multiply-adds keep the unit busy, but only one reaches the output.
kernel void guilty(global float *values) {
  size_t id = get_global_id(0);
  float first = values[id], second = -first;
  for (int i = 0; i < 16; i++) {
    first = first * 0.5f + 1;
    second = second * 0.75f + 1;
  }
  values[id] = first;
}

// The output depends on both chains.
kernel void repaired(global float *values) {
  size_t id = get_global_id(0);
  float first = values[id], second = -first;
  for (int i = 0; i < 16; i++) {
    first = first * 0.5f + 1;
    second = second * 0.75f + 1;
  }
  values[id] = first + second;
}
