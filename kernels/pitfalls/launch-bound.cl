// One element for each work-item is done in about the time that a launch takes to start.
kernel void guilty(global const float *from, global float *to) {
  size_t id = get_global_id(0);
  to[id] = from[id];
}

// Four times the work-items copy four floats each, so the overhead is a small part of the time.
kernel void repaired(global const float4 *from, global float4 *to) {
  size_t id = get_global_id(0);
  to[id] = from[id];
}
