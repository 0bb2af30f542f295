kernel void smooth(global const float *frames, global float *levels, int count) {
  size_t id = get_global_id(0), size = get_global_size(0);
  float level = 0;
  for (int frame = 0; frame < count; frame++)
    level = 0.5f * level + frames[frame * size + id];
  levels[id] = level;
}

kernel void histogram(global const uint *keys, global uint *counts) {
  atomic_inc(&counts[keys[get_global_id(0)] % 16]);
}
