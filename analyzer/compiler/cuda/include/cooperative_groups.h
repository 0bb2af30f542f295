// Blocks, and tiles of up to a warp, in terms of barriers and shuffles.
#pragma once
#pragma clang system_header

#include "toofast_cuda.h"

namespace cooperative_groups {

struct thread_block {
  static TOOFAST_DEVICE void sync() { __syncthreads(); }
  static TOOFAST_DEVICE unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static TOOFAST_DEVICE unsigned num_threads() { return size(); }
  static TOOFAST_DEVICE unsigned thread_rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }
  static TOOFAST_DEVICE dim3 group_index() { return blockIdx; }
  static TOOFAST_DEVICE dim3 group_dim() { return blockDim; }
  static TOOFAST_DEVICE dim3 thread_index() { return threadIdx; }
};

struct grid_group {
  // Left undefined: a kernel that waits for the whole grid gives `unknown`.
  static __device__ void sync();
  static TOOFAST_DEVICE size_t size() {
    return size_t(gridDim.x) * gridDim.y * gridDim.z * thread_block::size();
  }
  static TOOFAST_DEVICE size_t num_threads() { return size(); }
  static TOOFAST_DEVICE size_t thread_rank() {
    size_t block = (size_t(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    return block * thread_block::size() + thread_block::thread_rank();
  }
};

template <unsigned Size>
class thread_block_tile {
  static_assert(Size <= warpSize, "toofast supports tiles of up to one warp");
  static TOOFAST_DEVICE unsigned first_lane() {
    return thread_block::thread_rank() % warpSize / Size * Size;
  }
  static TOOFAST_DEVICE unsigned mask() { return ~0u >> (warpSize - Size) << first_lane(); }

 public:
  static TOOFAST_DEVICE void sync() { __syncwarp(mask()); }
  static TOOFAST_DEVICE constexpr unsigned size() { return Size; }
  static TOOFAST_DEVICE constexpr unsigned num_threads() { return Size; }
  static TOOFAST_DEVICE unsigned thread_rank() { return thread_block::thread_rank() % Size; }
  static TOOFAST_DEVICE unsigned meta_group_rank() { return thread_block::thread_rank() / Size; }
  static TOOFAST_DEVICE unsigned meta_group_size() {
    return (thread_block::size() + Size - 1) / Size;
  }
  static TOOFAST_DEVICE unsigned ballot(int vote) {
    return __ballot_sync(mask(), vote) >> first_lane();
  }
  static TOOFAST_DEVICE int any(int vote) { return __any_sync(mask(), vote); }
  static TOOFAST_DEVICE int all(int vote) { return __all_sync(mask(), vote); }
  template <class T>
  static TOOFAST_DEVICE T shfl(T x, int lane) {
    return __shfl_sync(mask(), x, lane, Size);
  }
  template <class T>
  static TOOFAST_DEVICE T shfl_up(T x, int by) {
    return __shfl_up_sync(mask(), x, by, Size);
  }
  template <class T>
  static TOOFAST_DEVICE T shfl_down(T x, int by) {
    return __shfl_down_sync(mask(), x, by, Size);
  }
  template <class T>
  static TOOFAST_DEVICE T shfl_xor(T x, int bits) {
    return __shfl_xor_sync(mask(), x, bits, Size);
  }
};

TOOFAST_DEVICE thread_block this_thread_block() { return {}; }
TOOFAST_DEVICE grid_group this_grid() { return {}; }
template <unsigned Size>
TOOFAST_DEVICE thread_block_tile<Size> tiled_partition(thread_block) {
  return {};
}
template <class Group>
TOOFAST_DEVICE void sync(const Group& group) {
  group.sync();
}

}  // namespace cooperative_groups
