// Seven of a work-item's eight loads are also its neighbour's. They execute, and a cache serves them.
kernel void guilty(global const float *signal, global float *peaks) {
  size_t id = get_global_id(0);
  float peak = 0;
  for (int tap = 0; tap < 8; tap++)
    peak = fmax(peak, signal[id + tap]);
  peaks[id] = peak;
}

// No two work-items share an element.
kernel void repaired(global const float *signal, global float *peaks) {
  size_t id = get_global_id(0), size = get_global_size(0);
  float peak = 0;
  for (int tap = 0; tap < 8; tap++)
    peak = fmax(peak, signal[tap * size + id]);
  peaks[id] = peak;
}
