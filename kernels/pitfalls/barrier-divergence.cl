// Work-items past the end return, and the rest of their group waits for them.
kernel void guilty(global const float *in, global float *out, uint n) {
  local float first;
  uint id = get_global_id(0);
  if (id >= n) return;
  if (get_local_id(0) == 0) first = in[id];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[id] = in[id] - first;
}

// The guard covers the accesses, and all reach the barrier.
kernel void repaired(global const float *in, global float *out, uint n) {
  local float first;
  uint id = get_global_id(0);
  if (id < n && get_local_id(0) == 0) first = in[id];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < n) out[id] = in[id] - first;
}
