// Scan and compaction in three launches at any size: sum each tile, scan those sums, and then scan
// each tile from its offset. A block has one tile, which its threads hold in registers.

constexpr unsigned kWarp = 32;
constexpr unsigned kAllLanes = 0xffffffff;
constexpr unsigned kBlock = 256;
constexpr unsigned kItems = 16;  // of each thread
constexpr unsigned kTile = kBlock * kItems;

// What an element adds to the sum.
struct Value {
  __device__ static int of(int element) { return element; }
};

struct IsKept {
  __device__ static int of(int element) { return element != 0; }
};

struct Prefix {
  int before;
  int total;
};

// Over the lanes of a warp.
__device__ Prefix warp_prefix(int value) {
  int sum = value;
  for (unsigned distance = 1; distance < kWarp; distance *= 2) {
    const int behind = __shfl_up_sync(kAllLanes, sum, distance);
    if (threadIdx.x % kWarp >= distance) sum += behind;
  }
  return {sum - value, __shfl_sync(kAllLanes, sum, kWarp - 1)};
}

// Over the warps of a block.
__device__ Prefix block_prefix(int warp_total) {
  __shared__ int warp_totals[kBlock / kWarp];
  const unsigned own = threadIdx.x / kWarp;
  if (threadIdx.x % kWarp == 0) warp_totals[own] = warp_total;
  __syncthreads();
  Prefix prefix{0, 0};
  for (unsigned warp = 0; warp < kBlock / kWarp; ++warp) {
    if (warp == own) prefix.before = prefix.total;
    prefix.total += warp_totals[warp];
  }
  __syncthreads();  // the next call overwrites the totals
  return prefix;
}

// A warp's items are consecutive rows of 32 elements, so that each of its loads is coalesced.
__device__ unsigned index_of(unsigned tile, unsigned item) {
  return tile * kTile + (threadIdx.x / kWarp * kItems + item) * kWarp + threadIdx.x % kWarp;
}

__device__ void load_tile(const int* in, unsigned n, unsigned tile, int (&items)[kItems]) {
  for (unsigned item = 0; item < kItems; ++item) {
    const unsigned i = index_of(tile, item);
    items[item] = i < n ? in[i] : 0;
  }
}

// Calls use(index, element, sum of the tile's terms before it), and returns the sum of them all.
template <typename Term, typename Use>
__device__ int scan_tile(const int* in, unsigned n, unsigned tile, Use use) {
  int items[kItems], before[kItems], warp_total = 0;
  load_tile(in, n, tile, items);
#pragma unroll
  for (unsigned item = 0; item < kItems; ++item) {
    const Prefix row = warp_prefix(Term::of(items[item]));
    before[item] = warp_total + row.before;
    warp_total += row.total;
  }
  const Prefix warps = block_prefix(warp_total);
#pragma unroll
  for (unsigned item = 0; item < kItems; ++item) {
    const unsigned i = index_of(tile, item);
    if (i < n) use(i, items[item], warps.before + before[item]);
  }
  return warps.total;
}

template <typename Term>
__global__ void sum_tiles(const int* in, int* totals, unsigned n) {
  int items[kItems], sum = 0;
  load_tile(in, n, blockIdx.x, items);
  for (const int item : items) sum += Term::of(item);
  const int total = block_prefix(warp_prefix(sum).total).total;
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

// One block does this.
__global__ void scan_totals(const int* totals, int* offsets, int* count, unsigned tiles) {
  int carry = 0;
  for (unsigned tile = 0; tile * kTile < tiles; ++tile) {
    carry += scan_tile<Value>(totals, tiles, tile,
                              [=](unsigned i, int, int before) { offsets[i] = carry + before; });
  }
  if (threadIdx.x == 0) *count = carry;
}

__global__ void scan_tiles(const int* in, const int* offsets, int* sums, unsigned n) {
  const int offset = offsets[blockIdx.x];
  scan_tile<Value>(in, n, blockIdx.x,
                   [=](unsigned i, int, int before) { sums[i] = offset + before; });
}

__global__ void compact_tiles(const int* in, const int* offsets, int* kept, unsigned n) {
  const int offset = offsets[blockIdx.x];
  scan_tile<IsKept>(in, n, blockIdx.x, [=](unsigned, int element, int before) {
    if (IsKept::of(element)) kept[offset + before] = element;
  });
}
