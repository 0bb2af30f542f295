// Bit casts and integer functions.
#pragma once

#include "qualifiers.h"

#define TOOFAST_CAST(name, From, To) \
  TOOFAST_DEVICE To name(From x) { return __builtin_bit_cast(To, x); }
TOOFAST_CAST(__float_as_int, float, int)
TOOFAST_CAST(__float_as_uint, float, unsigned)
TOOFAST_CAST(__int_as_float, int, float)
TOOFAST_CAST(__uint_as_float, unsigned, float)
TOOFAST_CAST(__double_as_longlong, double, long long)
TOOFAST_CAST(__longlong_as_double, long long, double)
#undef TOOFAST_CAST

TOOFAST_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
TOOFAST_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
TOOFAST_DEVICE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
TOOFAST_DEVICE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
TOOFAST_DEVICE int __ffs(int x) { return 32 - __clz(x & -unsigned(x)); }
TOOFAST_DEVICE int __ffsll(long long x) { return 64 - __clzll(x & -(unsigned long long)x); }
TOOFAST_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
TOOFAST_DEVICE unsigned long long __brevll(unsigned long long x) {
  return __builtin_bitreverse64(x);
}
TOOFAST_DEVICE int __mulhi(int x, int y) { return long(x) * y >> 32; }
TOOFAST_DEVICE unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long)x * y >> 32; }
TOOFAST_DEVICE int __mul24(int x, int y) { return long(x << 8 >> 8) * (y << 8 >> 8); }
TOOFAST_DEVICE unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
__device__ unsigned long long __umul64hi(unsigned long long,
                                         unsigned long long) __asm__("_Z6mul_himm");
__device__ long long __mul64hi(long long, long long) __asm__("_Z6mul_hill");

static TOOFAST_DEVICE int abs(int x) { return x < 0 ? -x : x; }
static TOOFAST_DEVICE long abs(long x) { return x < 0 ? -x : x; }
static TOOFAST_DEVICE long long abs(long long x) { return x < 0 ? -x : x; }
static TOOFAST_DEVICE long labs(long x) { return abs(x); }
static TOOFAST_DEVICE long long llabs(long long x) { return abs(x); }

// Operands of mixed signedness compare as unsigned.
#define TOOFAST_MIN_MAX(Result, X, Y)                                             \
  TOOFAST_ANYWHERE Result min(X x, Y y) { return (Result)y < (Result)x ? y : x; } \
  TOOFAST_ANYWHERE Result max(X x, Y y) { return (Result)x < (Result)y ? y : x; }
#define TOOFAST_EITHER_SIGN(T)                        \
  TOOFAST_MIN_MAX(T, T, T)                            \
  TOOFAST_MIN_MAX(unsigned T, unsigned T, unsigned T) \
  TOOFAST_MIN_MAX(unsigned T, unsigned T, T)          \
  TOOFAST_MIN_MAX(unsigned T, T, unsigned T)
TOOFAST_EITHER_SIGN(int)
TOOFAST_EITHER_SIGN(long)
TOOFAST_EITHER_SIGN(long long)
#undef TOOFAST_EITHER_SIGN
#undef TOOFAST_MIN_MAX
