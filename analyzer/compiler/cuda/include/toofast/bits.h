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
TOOFAST_DEVICE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
TOOFAST_DEVICE int __double2loint(double x) { return __double_as_longlong(x); }
TOOFAST_DEVICE double __hiloint2double(int high, int low) {
  return __longlong_as_double((unsigned long)high << 32 | unsigned(low));
}
TOOFAST_DEVICE int __hadd(int x, int y) { return (long(x) + y) >> 1; }
TOOFAST_DEVICE int __rhadd(int x, int y) { return (long(x) + y + 1) >> 1; }
TOOFAST_DEVICE unsigned __uhadd(unsigned x, unsigned y) { return (long(x) + y) >> 1; }
TOOFAST_DEVICE unsigned __urhadd(unsigned x, unsigned y) { return (long(x) + y + 1) >> 1; }
TOOFAST_DEVICE unsigned __sad(int x, int y, unsigned z) {
  return z + (x < y ? unsigned(y) - x : unsigned(x) - y);
}
TOOFAST_DEVICE unsigned __usad(unsigned x, unsigned y, unsigned z) {
  return z + (x < y ? y - x : x - y);
}

#define TOOFAST_FUNNEL(name, result)                                                       \
  TOOFAST_DEVICE unsigned __funnelshift_##name(unsigned low, unsigned high, unsigned by) { \
    const unsigned long both = (unsigned long)high << 32 | low;                            \
    return result;                                                                         \
  }
TOOFAST_FUNNEL(l, both << by % 32 >> 32)
TOOFAST_FUNNEL(r, both >> by % 32)
TOOFAST_FUNNEL(lc, both << (by < 32 ? by : 32) >> 32)
TOOFAST_FUNNEL(rc, both >> (by < 32 ? by : 32))

TOOFAST_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  const unsigned long both = (unsigned long)high << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; ++i) result |= (both >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}

// The position of the nth set bit from `base`, downwards if n is negative, or ~0.
TOOFAST_DEVICE unsigned __fns(unsigned mask, unsigned base, int n) {
  if (n == 0) return mask >> base & 1 ? base : ~0u;
  unsigned ahead = n > 0 ? mask >> base : __brev(mask) >> (31 - base);
  const int skipped = n > 0 ? n - 1 : -n - 1;
  if (skipped > 31) return ~0u;
  if ((ahead & (ahead + (ahead & -ahead))) == 0) {
    ahead &= ahead << skipped;  // The bits are neighbours, as those of a tile are.
  } else {
    for (int i = 0; i < skipped; ++i) ahead &= ahead - 1;
  }
  if (ahead == 0) return ~0u;
  return n > 0 ? base + __builtin_ctz(ahead) : base - __builtin_ctz(ahead);
}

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

#define TOOFAST_NAMED_MIN_MAX(prefix, T)                         \
  TOOFAST_ANYWHERE T prefix##min(T x, T y) { return min(x, y); } \
  TOOFAST_ANYWHERE T prefix##max(T x, T y) { return max(x, y); }
TOOFAST_NAMED_MIN_MAX(u, unsigned)
TOOFAST_NAMED_MIN_MAX(ll, long long)
TOOFAST_NAMED_MIN_MAX(ull, unsigned long long)
