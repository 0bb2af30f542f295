// Tensor-core operations, left undefined: a kernel that calls one gives `unknown`.
#pragma once
#pragma clang system_header

#include "cuda_bf16.h"
#include "cuda_fp16.h"

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
namespace precision {
using tf32 = float;
}
enum layout_t { mem_row_major, mem_col_major };

template <class Use, int M, int N, int K, class T, class Layout = void>
struct fragment {
  using element_type = T;
  static constexpr int num_elements = M * N / warpSize;
  T x[num_elements];
};

template <class F, class T>
__device__ void fill_fragment(F&, T value);
template <class F, class T>
__device__ void load_matrix_sync(F&, const T*, unsigned stride, layout_t = mem_row_major);
template <class F, class T>
__device__ void store_matrix_sync(T*, const F&, unsigned stride, layout_t);
template <class D, class A, class B, class C>
__device__ void mma_sync(D&, const A&, const B&, const C&, bool saturate = false);
__device__ float __float_to_tf32(float);

}  // namespace nvcuda::wmma
