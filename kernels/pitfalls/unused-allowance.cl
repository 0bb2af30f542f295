// This kernel once had a race. It was repaired, and its allowance was forgotten.
kernel void count(global const uint *keys, global uint *counts) {
  atomic_inc(&counts[keys[get_global_id(0)] % 16]);
}
