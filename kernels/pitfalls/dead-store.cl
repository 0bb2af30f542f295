// Each store hides the one before, so only the last reaches memory.
kernel void guilty(global uint *hashes) {
  uint id = get_global_id(0);
  for (uint round = 0; round < 4; round++)
    hashes[id] = (id + round) * 2654435761u;
}

// Each round has a row of its own.
kernel void repaired(global uint *hashes) {
  uint id = get_global_id(0), size = get_global_size(0);
  for (uint round = 0; round < 4; round++)
    hashes[round * size + id] = (id + round) * 2654435761u;
}
