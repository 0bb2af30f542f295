// Exclusive prefix sums. The buffer `sums` has a power of two of elements, at least n.

// The naive scan adds n log n times. It is inclusive, so the input first moves up one place.
kernel void shift(global const int* in, global int* sums, uint n) {
  const uint i = get_global_id(0);
  if (i < n) sums[i] = i > 0 ? in[i - 1] : 0;
}

kernel void add_behind(global const int* sums, global int* next, uint distance, uint n) {
  const uint i = get_global_id(0);
  if (i < n) next[i] = sums[i] + (i >= distance ? sums[i - distance] : 0);
}

// The work-efficient scan adds 2n times, up a tree and down again, with a launch for each level.
kernel void pad(global const int* in, global int* sums, uint n) {
  const uint i = get_global_id(0);
  sums[i] = i < n ? in[i] : 0;
}

uint right_child(uint distance) { return (get_global_id(0) + 1) * 2 * distance - 1; }

kernel void sweep_up(global int* sums, uint distance) {
  const uint right = right_child(distance);
  sums[right] += sums[right - distance];
}

// The root starts from zero, so the way up can leave it out.
kernel void sweep_down(global int* sums, uint distance) {
  const uint right = right_child(distance);
  const int before = get_global_size(0) == 1 ? 0 : sums[right];
  sums[right] = before + sums[right - distance];
  sums[right - distance] = before;
}

// Compaction keeps what is not zero. The scan of the flags gives each element its place.
kernel void flag(global const int* in, global int* sums, uint n) {
  const uint i = get_global_id(0);
  sums[i] = i < n && in[i] != 0;
}

kernel void scatter(global const int* in, global const int* sums, global int* kept,
                    global int* count, uint n) {
  const uint i = get_global_id(0);
  if (i >= n) return;
  const int value = in[i], place = sums[i];
  if (value != 0) kept[place] = value;
  if (i == n - 1) *count = place + (value != 0);
}
