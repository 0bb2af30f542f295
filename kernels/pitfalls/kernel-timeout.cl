// A word of zeros has no lowest bit, so the search for one never ends.
kernel void guilty(global const uint *words, global uint *odd_parts) {
  uint word = words[get_global_id(0)];
  while (word % 2 == 0) word /= 2;
  odd_parts[get_global_id(0)] = word;
}

// Zero ends the search too.
kernel void repaired(global const uint *words, global uint *odd_parts) {
  uint word = words[get_global_id(0)];
  while (word != 0 && word % 2 == 0) word /= 2;
  odd_parts[get_global_id(0)] = word;
}
