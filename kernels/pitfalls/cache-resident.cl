// Every byte is counted rightly, but so few of them stay in the cache between launches.
kernel void guilty(global const float *from, global float *to) {
  size_t id = get_global_id(0);
  to[id] = from[id];
}

// The same launch copies 16 times as much.
kernel void repaired(global const float16 *from, global float16 *to) {
  size_t id = get_global_id(0);
  to[id] = from[id];
}
