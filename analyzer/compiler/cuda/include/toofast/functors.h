// The operations that reductions and scans take.
#pragma once

#include "qualifiers.h"

#define TOOFAST_FUNCTOR(name, ...)                                      \
  struct name {                                                         \
    template <class _Tp>                                                \
    TOOFAST_ANYWHERE _Tp operator()(const _Tp& x, const _Tp& y) const { \
      return __VA_ARGS__;                                               \
    }                                                                   \
  };

namespace __toofast {
TOOFAST_FUNCTOR(Sum, x + y)
TOOFAST_FUNCTOR(Min, y < x ? y : x)
TOOFAST_FUNCTOR(Max, x < y ? y : x)
}  // namespace __toofast
