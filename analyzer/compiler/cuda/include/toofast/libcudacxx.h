// What every header of libcu++ brings: `cuda::std` is the host's C++ library.
#pragma once
#pragma clang system_header

#include "functors.h"

namespace cuda {
namespace std {
using namespace ::std;
}

template <class T = void>
using minimum = __toofast::Min;
template <class T = void>
using maximum = __toofast::Max;

template <class T, class U>
TOOFAST_ANYWHERE constexpr T ceil_div(T x, U y) {
  return x / y + (x % y != 0);
}

}  // namespace cuda
