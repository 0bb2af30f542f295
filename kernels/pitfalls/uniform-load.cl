// Every work-item sums the same 16 elements, so memory delivers them once.
kernel void guilty(global const float *table, global float *sums) {
  size_t id = get_global_id(0);
  float sum = 0;
  for (int step = 0; step < 16; step++)
    sum += table[step];
  sums[id] = sum;
}

// Every work-item sums 16 elements of its own.
kernel void repaired(global const float *table, global float *sums) {
  size_t id = get_global_id(0), size = get_global_size(0);
  float sum = 0;
  for (int step = 0; step < 16; step++)
    sum += table[step * size + id];
  sums[id] = sum;
}
