// Local memory does not start at zero, though it often seems to.
kernel void guilty(global const float *in, global float *out) {
  local float sums[64];
  uint me = get_local_id(0);
  sums[me] += in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = sums[63 - me];
}

// The first access is a store.
kernel void repaired(global const float *in, global float *out) {
  local float sums[64];
  uint me = get_local_id(0);
  sums[me] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = sums[63 - me];
}
