#define GROUP 256

kernel void add(global float *x, global const float *y, global const float *z) {
  size_t i = get_global_id(0);
  x[i] = y[i] + z[i];
}

kernel void tree(global const float *in, global float *out) {
  local float part[GROUP];
  int me = get_local_id(0);
  part[me] = in[get_global_id(0)];
  for (int span = GROUP / 2; span > 0; span /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < span) part[me] += part[me + span];
  }
  if (me == 0) out[get_group_id(0)] = part[0];
}
