// Four elements at a time leave out the last n % 4.
kernel void guilty(global const float *in, global float *out, uint n) {
  uint id = get_global_id(0);
  if (id < n / 4) vstore4(-vload4(id, in), id, out);
}

// The first work-items also take one of the rest each.
kernel void repaired(global const float *in, global float *out, uint n) {
  uint id = get_global_id(0);
  if (id < n / 4) vstore4(-vload4(id, in), id, out);
  if (id < n % 4) out[n - 1 - id] = -in[n - 1 - id];
}

kernel void reference(global const float *in, global float *out, uint n) {
  uint id = get_global_id(0);
  if (id < n) out[id] = -in[id];
}
