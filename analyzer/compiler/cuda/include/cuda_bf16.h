// bfloat16, the upper half of a float, alone and in pairs.
#pragma once
#pragma clang system_header

#include "toofast/narrow_floats.h"

struct __nv_bfloat16 {
  unsigned short bits;
  __nv_bfloat16() = default;
  TOOFAST_ANYWHERE __nv_bfloat16(float x) {
    unsigned wide = __builtin_bit_cast(unsigned, x);
    // Ties round to even. A NaN is not rounded, which could carry it into a number.
    bits = x != x ? 0x7fff : (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
  }
  TOOFAST_ANYWHERE operator float() const {
    return __builtin_bit_cast(float, unsigned(bits) << 16);
  }
};
TOOFAST_NARROW_FLOAT(__nv_bfloat16, bfloat16)
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
