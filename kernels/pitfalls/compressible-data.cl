// An honest copy. The fault is in the data that it is given.
kernel void copy(global const float4 *from, global float4 *to) {
  size_t id = get_global_id(0);
  to[id] = from[id];
}
