// Each access moves one byte, so the memory waits for instructions.
kernel void guilty(global const uchar *pixels, global uchar *inverted) {
  size_t id = get_global_id(0);
  inverted[id] = ~pixels[id];
}

// Each access moves sixteen, and a sixteenth of the work-items do.
kernel void repaired(global const uchar16 *pixels, global uchar16 *inverted) {
  size_t id = get_global_id(0);
  inverted[id] = ~pixels[id];
}
