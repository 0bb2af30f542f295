// Thread indices, barriers, votes and shuffles, in terms of the few intrinsics the tracer runs.
#pragma once

#include "vectors.h"

#include <__clang_cuda_builtin_vars.h>

#define TOOFAST_INDEX(Index)                                        \
  TOOFAST_DEVICE Index::operator dim3() const { return {x, y, z}; } \
  TOOFAST_DEVICE Index::operator uint3() const { return {x, y, z}; }
TOOFAST_INDEX(__cuda_builtin_threadIdx_t)
TOOFAST_INDEX(__cuda_builtin_blockIdx_t)
TOOFAST_INDEX(__cuda_builtin_blockDim_t)
TOOFAST_INDEX(__cuda_builtin_gridDim_t)
#undef TOOFAST_INDEX

// __syncthreads is built into Clang.
TOOFAST_DEVICE int __syncthreads_count(int vote) { return __nvvm_bar0_popc(vote != 0); }
TOOFAST_DEVICE int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
TOOFAST_DEVICE int __syncthreads_and(int vote) { return __syncthreads_count(!vote) == 0; }

TOOFAST_DEVICE void __syncwarp(unsigned mask = ~0u) { __nvvm_bar_warp_sync(mask); }
TOOFAST_DEVICE unsigned __activemask() { return __nvvm_activemask(); }
TOOFAST_DEVICE unsigned __ballot_sync(unsigned mask, int vote) {
  return __nvvm_vote_ballot_sync(mask, vote != 0);
}
TOOFAST_DEVICE int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
TOOFAST_DEVICE int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }

#define TOOFAST_SHUFFLE_AS(T, Bits, name)                                                         \
  TOOFAST_DEVICE T name(unsigned mask, T value, int lane, int width = warpSize) {                 \
    return __builtin_bit_cast(T, Bits(name(mask, __builtin_bit_cast(Bits, value), lane, width))); \
  }

// PTX packs the segment mask and the lane at which a segment ends into one operand.
#define TOOFAST_SHUFFLE(name, mode, last_lane)                                                    \
  TOOFAST_DEVICE int name(unsigned mask, int value, int lane, int width = warpSize) {             \
    return __nvvm_shfl_sync_##mode##_i32(mask, value, lane, (warpSize - width) << 8 | last_lane); \
  }                                                                                               \
  TOOFAST_DEVICE long name(unsigned mask, long value, int lane, int width = warpSize) {           \
    unsigned long low = unsigned(name(mask, int(value), lane, width));                            \
    unsigned long high = unsigned(name(mask, int(value >> 32), lane, width));                     \
    return high << 32 | low;                                                                      \
  }                                                                                               \
  TOOFAST_SHUFFLE_AS(unsigned, int, name)                                                         \
  TOOFAST_SHUFFLE_AS(float, int, name)                                                            \
  TOOFAST_SHUFFLE_AS(unsigned long, long, name)                                                   \
  TOOFAST_SHUFFLE_AS(long long, long, name)                                                       \
  TOOFAST_SHUFFLE_AS(unsigned long long, long, name)                                              \
  TOOFAST_SHUFFLE_AS(double, long, name)
TOOFAST_SHUFFLE(__shfl_sync, idx, 31)
TOOFAST_SHUFFLE(__shfl_up_sync, up, 0)
TOOFAST_SHUFFLE(__shfl_down_sync, down, 31)
TOOFAST_SHUFFLE(__shfl_xor_sync, bfly, 31)
#undef TOOFAST_SHUFFLE

// Left undefined: a kernel that calls one gives `unknown`.
template <class T>
__device__ unsigned __match_any_sync(unsigned mask, T value);
template <class T>
__device__ unsigned __match_all_sync(unsigned mask, T value, int* same);
template <class T>
__device__ T __reduce_add_sync(unsigned mask, T value);
template <class T>
__device__ T __reduce_min_sync(unsigned mask, T value);
template <class T>
__device__ T __reduce_max_sync(unsigned mask, T value);
__device__ long long clock64();
__device__ void __nanosleep(unsigned nanoseconds);
