// Half-precision numbers, alone and in pairs.
#pragma once
#pragma clang system_header

#include "toofast/narrow_floats.h"

struct __half {
  _Float16 value;
  __half() = default;
  TOOFAST_ANYWHERE __half(float x) : value(x) {}
  TOOFAST_ANYWHERE operator float() const { return value; }
};
TOOFAST_NARROW_FLOAT(__half, half)
using half = __half;
using half2 = __half2;

TOOFAST_DEVICE half atomicAdd(half* address, half x) {
  return float(__atomic_fetch_add(&address->value, x.value, __ATOMIC_RELAXED));
}

// CUDA promises atomicity for each element, not for the pair.
TOOFAST_DEVICE half2 atomicAdd(half2* address, half2 a) {
  return {atomicAdd(&address->x, a.x), atomicAdd(&address->y, a.y)};
}
