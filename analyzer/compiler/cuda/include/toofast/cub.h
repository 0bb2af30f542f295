// CUB's reductions and scans over a warp or a block. Those over a block use their storage and a
// barrier as CUB's do, so that reusing the storage too early is a race here too.
#pragma once
#pragma clang system_header

#include "../toofast_cuda.h"
#include "libcudacxx.h"

namespace cub {

using __toofast::Max;
using __toofast::Min;
using __toofast::Sum;
enum BlockReduceAlgorithm {
  BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
  BLOCK_REDUCE_RAKING,
  BLOCK_REDUCE_WARP_REDUCTIONS
};
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

// The lanes of the caller's warp that are among the block's first `threads`.
TOOFAST_DEVICE unsigned __lanes_among(unsigned threads) {
  return ~0u >>
         (warpSize - min(threads - __toofast::rank() / warpSize * warpSize, unsigned(warpSize)));
}

// Takes a result that the caller has not asked for.
template <class T>
struct __Unwanted {
  T value;
  TOOFAST_DEVICE operator T&() { return value; }
};

template <class T, int Width = warpSize>
struct WarpReduce {
  struct TempStorage {};
  TOOFAST_DEVICE explicit WarpReduce(TempStorage&) {}

  template <class Combine>
  TOOFAST_DEVICE T Reduce(T x, Combine combine, int valid = Width) {
    const unsigned place = __toofast::lane() % Width;
    const unsigned lanes = ~0u >> (warpSize - min(valid, Width)) << (__toofast::lane() - place);
    return place < valid ? __toofast::reduce_lanes(lanes, x, combine) : x;
  }
  TOOFAST_DEVICE T Sum(T x, int valid = Width) { return Reduce(x, cub::Sum(), valid); }
};

template <class T, int Width = warpSize>
struct WarpScan {
  struct TempStorage {};
  TOOFAST_DEVICE explicit WarpScan(TempStorage&) {}

  TOOFAST_DEVICE T Broadcast(T x, unsigned place) {
    return __toofast::from_lane(__toofast::segment(Width), x,
                                __toofast::lane() / Width * Width + place);
  }
  template <class Combine>
  TOOFAST_DEVICE void InclusiveScan(T x, T& out, Combine combine, T& total = __Unwanted<T>()) {
    out = __toofast::scan_lanes(__toofast::segment(Width), x, combine);
    total = Broadcast(out, Width - 1);
  }
  template <class Combine>
  TOOFAST_DEVICE void ExclusiveScan(T x, T& out, T initial, Combine combine,
                                    T& total = __Unwanted<T>()) {
    const unsigned place = __toofast::lane() % Width;
    InclusiveScan(x, x, combine, total);
    x = Broadcast(x, place - 1);
    out = place == 0 ? initial : combine(initial, x);
  }
  TOOFAST_DEVICE void InclusiveSum(T x, T& out, T& total = __Unwanted<T>()) {
    InclusiveScan(x, out, Sum(), total);
  }
  TOOFAST_DEVICE void ExclusiveSum(T x, T& out, T& total = __Unwanted<T>()) {
    ExclusiveScan(x, out, T(), Sum(), total);
  }
};

// Room for one value of each warp. It has no constructor, as a `__shared__` variable must not.
template <class T, int Threads>
struct __WarpTotals {
  alignas(T) char bytes[(Threads + warpSize - 1) / warpSize * sizeof(T)];
  TOOFAST_DEVICE T& operator[](unsigned warp) { return reinterpret_cast<T*>(bytes)[warp]; }
};

template <class T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1>
class BlockReduce {
 public:
  using TempStorage = __WarpTotals<T, X * Y * Z>;
  TOOFAST_DEVICE BlockReduce() : totals_(own_storage()) {}
  TOOFAST_DEVICE explicit BlockReduce(TempStorage& storage) : totals_(storage) {}

  // Only the first thread gets the result.
  template <class Combine>
  TOOFAST_DEVICE T Reduce(T x, Combine combine, int valid = X * Y * Z) {
    const int rank = __toofast::rank();
    valid = min(valid, X * Y * Z);
    if (rank < valid) {
      x = __toofast::reduce_lanes(__lanes_among(valid), x, combine);
      if (rank % warpSize == 0) totals_[rank / warpSize] = x;
    }
    __syncthreads();
    for (int warp = 1; rank == 0 && warp * warpSize < valid; ++warp) x = combine(x, totals_[warp]);
    return x;
  }
  template <int N, class Combine>
  TOOFAST_DEVICE T Reduce(T (&items)[N], Combine combine) {
    T x = items[0];
    for (int i = 1; i < N; ++i) x = combine(x, items[i]);
    return Reduce(x, combine);
  }
  TOOFAST_DEVICE T Sum(T x, int valid = X * Y * Z) { return Reduce(x, cub::Sum(), valid); }
  template <int N>
  TOOFAST_DEVICE T Sum(T (&items)[N]) {
    return Reduce(items, cub::Sum());
  }

 private:
  static TOOFAST_DEVICE TempStorage& own_storage() {
    __shared__ TempStorage storage;
    return storage;
  }

  TempStorage& totals_;
};

template <class T, int X, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1>
class BlockScan {
 public:
  using TempStorage = __WarpTotals<T, X * Y * Z>;
  TOOFAST_DEVICE explicit BlockScan(TempStorage& storage) : totals_(storage) {}

  // `Items` is T or an array of T.
  template <class Items, class Combine>
  TOOFAST_DEVICE void InclusiveScan(const Items& in, Items& out, Combine combine,
                                    T& total = __Unwanted<T>()) {
    scan<true>(in, out, T(), combine, total);
  }
  template <class Items, class Combine>
  TOOFAST_DEVICE void ExclusiveScan(const Items& in, Items& out, T initial, Combine combine,
                                    T& total = __Unwanted<T>()) {
    scan<false>(in, out, initial, combine, total);
  }
  template <class Items>
  TOOFAST_DEVICE void InclusiveSum(const Items& in, Items& out, T& total = __Unwanted<T>()) {
    InclusiveScan(in, out, Sum(), total);
  }
  template <class Items>
  TOOFAST_DEVICE void ExclusiveSum(const Items& in, Items& out, T& total = __Unwanted<T>()) {
    ExclusiveScan(in, out, T(), Sum(), total);
  }

 private:
  template <bool Inclusive, class Items, class Combine>
  TOOFAST_DEVICE void scan(const Items& in, Items& out, T before, Combine combine, T& total) {
    constexpr int count = sizeof(Items) / sizeof(T);
    T items[count];
    __builtin_memcpy(items, &in, sizeof in);
    T mine = items[0];
    for (int i = 1; i < count; ++i) mine = combine(mine, items[i]);

    const unsigned lanes = __lanes_among(X * Y * Z), lane = __toofast::lane(),
                   my_warp = __toofast::rank() / warpSize;
    mine = __toofast::scan_lanes(lanes, mine, combine);
    if (lane + 1 == __popc(lanes)) totals_[my_warp] = mine;
    const T lower_lanes = __toofast::from_lane(lanes, mine, lane - 1);
    __syncthreads();

    bool started = !Inclusive;
    const auto add = [&](T x) { before = started ? combine(before, x) : x, started = true; };
    T all = totals_[0];
    for (unsigned warp = 1; warp * warpSize < X * Y * Z; ++warp) {
      if (warp == my_warp) add(all);
      all = combine(all, totals_[warp]);
    }
    total = all;
    if (lane > 0) add(lower_lanes);
    for (int i = 0; i < count; ++i) {
      const T exclusive = before;
      add(items[i]);
      reinterpret_cast<T*>(&out)[i] = Inclusive ? before : exclusive;
    }
  }

  TempStorage& totals_;
};

}  // namespace cub
