// The integer division is 0, so every result is 0, whichever element was read.
kernel void guilty(global const int *values, global int *scaled) {
  size_t id = get_global_id(0);
  scaled[id] = values[id] / 1000 * 750;
}

// Multiplying first keeps the input in the output.
kernel void repaired(global const int *values, global int *scaled) {
  size_t id = get_global_id(0);
  scaled[id] = values[id] * 750 / 1000;
}
