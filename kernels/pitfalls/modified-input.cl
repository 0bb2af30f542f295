// The input serves as scratch space, so only the first launch sees the caller's data.
kernel void guilty(global float *in, global float *out) {
  uint id = get_global_id(0);
  in[id] *= in[id];
  out[id] = in[id] + 1;
}

// The square stays in a register.
kernel void repaired(global float *in, global float *out) {
  uint id = get_global_id(0);
  float square = in[id] * in[id];
  out[id] = square + 1;
}

kernel void reference(global float *in, global float *out) {
  uint id = get_global_id(0);
  out[id] = in[id] * in[id] + 1;
}
