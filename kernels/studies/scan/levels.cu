// The two textbook scans of scan.cl, with a launch for each level. Both are exclusive.

__device__ unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// The naive scan adds n log n times. It is inclusive, so the input first moves up one place.
__global__ void shift(const int* in, int* sums, unsigned n) {
  const unsigned i = thread_index();
  if (i < n) sums[i] = i > 0 ? in[i - 1] : 0;
}

__global__ void add_behind(const int* sums, int* next, unsigned distance, unsigned n) {
  const unsigned i = thread_index();
  if (i < n) next[i] = sums[i] + (i >= distance ? sums[i - distance] : 0);
}

// The work-efficient scan adds 2n times, up a tree and down again. `padded` is a power of two.
__global__ void pad(const int* in, int* sums, unsigned n, unsigned padded) {
  const unsigned i = thread_index();
  if (i < padded) sums[i] = i < n ? in[i] : 0;
}

__device__ size_t right_child(size_t distance) { return (thread_index() + 1) * 2 * distance - 1; }

__global__ void sweep_up(int* sums, unsigned distance, unsigned padded) {
  const size_t right = right_child(distance);
  if (right < padded) sums[right] += sums[right - distance];
}

// The root starts from zero, so the way up can leave it out.
__global__ void sweep_down(int* sums, unsigned distance, unsigned padded) {
  const size_t right = right_child(distance);
  if (right >= padded) return;
  const int before = 2 * distance == padded ? 0 : sums[right];
  sums[right] = before + sums[right - distance];
  sums[right - distance] = before;
}
