// The kernel is right, but --atol 0.01 would also pass one that only copied its input.
kernel void guilty(global const float *in, global float *out) {
  uint id = get_global_id(0);
  out[id] = 0.999f * in[id];
}

// The repair is in the command: without --atol, the derived tolerance fails a copy.
kernel void repaired(global const float *in, global float *out) {
  uint id = get_global_id(0);
  out[id] = 0.999f * in[id];
}

kernel void reference(global const float *in, global float *out) {
  uint id = get_global_id(0);
  out[id] = in[id] - 0.001f * in[id];
}
