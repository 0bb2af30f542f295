// The last work-item has no right-hand neighbour.
kernel void guilty(global const float *in, global float *out) {
  uint id = get_global_id(0);
  out[id] = in[id + 1] - in[id];
}

// The index stops at the last element.
kernel void repaired(global const float *in, global float *out) {
  uint id = get_global_id(0), last = get_global_size(0) - 1;
  out[id] = in[min(id + 1, last)] - in[id];
}
