// An honest copy of 1 MiB. The fault is in the host's clock.
kernel void copy(global const float4 *from, global float4 *to) {
  size_t id = get_global_id(0);
  to[id] = from[id];
}
