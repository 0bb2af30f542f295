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

template <class Use, int m, int n, int k, class _Tp, class Layout = void>
struct fragment {
  using element_type = _Tp;
  static constexpr int num_elements = m * n / warpSize;
  _Tp x[num_elements];
};

template <class Fragment, class _Tp>
__device__ void fill_fragment(Fragment&, _Tp value);
template <class Fragment, class _Tp>
__device__ void load_matrix_sync(Fragment&, const _Tp*, unsigned stride, layout_t = mem_row_major);
template <class Fragment, class _Tp>
__device__ void store_matrix_sync(_Tp*, const Fragment&, unsigned stride, layout_t);
template <class Result, class Left, class Right, class Addend>
__device__ void mma_sync(Result&, const Left&, const Right&, const Addend&, bool saturate = false);
__device__ float __float_to_tf32(float);

}  // namespace nvcuda::wmma
