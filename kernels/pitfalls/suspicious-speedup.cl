// Before the change: one element for each work-item.
kernel void base(global const float *in, global float *out, uint n) {
  uint id = get_global_id(0);
  if (id < n) out[id] = 2 * in[id];
}

// Four at a time is faster, in part because the last n % 4 are never written.
kernel void guilty(global const float *in, global float *out, uint n) {
  uint id = get_global_id(0);
  if (id < n / 4) vstore4(2 * vload4(id, in), id, out);
}

// The first work-items also take one of the rest each.
kernel void repaired(global const float *in, global float *out, uint n) {
  uint id = get_global_id(0);
  if (id < n / 4) vstore4(2 * vload4(id, in), id, out);
  if (id < n % 4) out[n - 1 - id] = 2 * in[n - 1 - id];
}
