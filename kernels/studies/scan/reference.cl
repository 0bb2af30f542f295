// The right answers, from one work-item.

kernel void scan_serial(global const int* restrict in, global int* restrict sums, uint n) {
  int sum = 0;
  for (uint i = 0; i < n; ++i) {
    sums[i] = sum;
    sum += in[i];
  }
}

kernel void compact_serial(global const int* restrict in, global int* restrict kept,
                           global int* restrict count, uint n) {
  int length = 0;
  for (uint i = 0; i < n; ++i) {
    if (in[i] != 0) kept[length++] = in[i];
  }
  *count = length;
}
