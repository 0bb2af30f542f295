// Counts the points of the unit square that fall in the unit circle: pi / 4 of them.

// A fused multiply-add would move a few points across the circle's edge.
#pragma OPENCL FP_CONTRACT OFF

uint inside(float x, float y) { return x * x + y * y <= 1.0f; }

// One flag for each point, left for the host to add up.
kernel void flag_points(global const float* xy, global uint* flags, uint n) {
  const uint i = get_global_id(0);
  if (i < n) flags[i] = inside(xy[2 * i], xy[2 * i + 1]);
}

// Adds up the work-group's counts in a tree, and then needs one atomic for all of them.
void add_to_total(uint count, local uint* counts, global uint* total) {
  const uint me = get_local_id(0);
  counts[me] = count;
  for (uint width = GROUP / 2; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < width) counts[me] += counts[me + width];
  }
  if (me == 0) atomic_add(total, counts[0]);
}

// A group takes GROUP * EACH points in a row, and neighbouring work-items take neighbouring points.
uint point_index(uint turn) { return (get_group_id(0) * EACH + turn) * GROUP + get_local_id(0); }

kernel void count_points(global const float* xy, global uint* total, uint n) {
  local uint counts[GROUP];
  uint count = 0;
  for (uint turn = 0; turn < EACH; ++turn) {
    const uint i = point_index(turn);
    if (i < n) count += inside(xy[2 * i], xy[2 * i + 1]);
  }
  add_to_total(count, counts, total);
}

kernel void count_points_float2(global const float2* xy, global uint* total, uint n) {
  local uint counts[GROUP];
  uint count = 0;
  for (uint turn = 0; turn < EACH; ++turn) {
    const uint i = point_index(turn);
    if (i < n) {
      const float2 point = xy[i];
      count += inside(point.x, point.y);
    }
  }
  add_to_total(count, counts, total);
}
