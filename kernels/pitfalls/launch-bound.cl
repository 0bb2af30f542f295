// One element for each work-item is done in about the time that a launch takes to start.
kernel void guilty(global const float *from, global float *to) {
  size_t id = get_global_id(0);
  to[id] = from[id];
}

// The same launch copies 16 times as much, so its overhead is a small part of the time.
kernel void repaired(global const float16 *from, global float16 *to) {
  size_t id = get_global_id(0);
  to[id] = from[id];
}
