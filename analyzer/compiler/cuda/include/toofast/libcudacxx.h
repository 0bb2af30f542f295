// What every header of libcu++ brings: `cuda::std` is the host's C++ library.
#pragma once
#pragma clang system_header

#include "functors.h"

namespace cuda {
namespace std {
using namespace ::std;
}

template <class _Tp = void>
using minimum = __toofast::Min;
template <class _Tp = void>
using maximum = __toofast::Max;

template <class _Tp, class Divisor>
TOOFAST_ANYWHERE constexpr _Tp ceil_div(_Tp x, Divisor y) {
  return x / y + (x % y != 0);
}

}  // namespace cuda
