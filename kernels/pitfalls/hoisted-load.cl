// The loop is meant to lengthen the measurement, but its load runs once, before it.
kernel void guilty(global const float *samples, global float *levels, int passes) {
  size_t id = get_global_id(0);
  float level = 0;
  for (int pass = 0; pass < passes; pass++)
    level = 0.5f * level + samples[id];
  levels[id] = level;
}

// Each pass reads a new element.
kernel void repaired(global const float *samples, global float *levels, int passes) {
  size_t id = get_global_id(0), size = get_global_size(0);
  float level = 0;
  for (int pass = 0; pass < passes; pass++)
    level = 0.5f * level + samples[pass * size + id];
  levels[id] = level;
}
