// Every byte is counted rightly, but so few of them stay in the cache between launches.
kernel void guilty(global const float *from, global float *to) {
  size_t id = get_global_id(0);
  to[id] = from[id];
}

// Four times the work-items copy four floats each.
kernel void repaired(global const float4 *from, global float4 *to) {
  size_t id = get_global_id(0);
  to[id] = from[id];
}
