// Two work-items can read the same count, and then one of their additions is lost.
kernel void guilty(global const uint *keys, global uint *counts) {
  counts[keys[get_global_id(0)] % 16]++;
}

// The read and the write are one step.
kernel void repaired(global const uint *keys, global uint *counts) {
  atomic_inc(&counts[keys[get_global_id(0)] % 16]);
}
