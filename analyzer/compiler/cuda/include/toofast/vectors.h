// Vector types and dim3.
#pragma once

#include "qualifiers.h"

// Two or four elements are aligned to their whole size, up to 16 bytes; three are not.
#define TOOFAST_VECTORS(name, T)                                                  \
  struct name##1 { T x; };                                                        \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                            \
  struct name##3 { T x, y, z; };                                                  \
  struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  TOOFAST_ANYWHERE name##1 make_##name##1(T x) { return {x}; }                    \
  TOOFAST_ANYWHERE name##2 make_##name##2(T x, T y) { return {x, y}; }            \
  TOOFAST_ANYWHERE name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }    \
  TOOFAST_ANYWHERE name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

TOOFAST_VECTORS(char, signed char)
TOOFAST_VECTORS(uchar, unsigned char)
TOOFAST_VECTORS(short, short)
TOOFAST_VECTORS(ushort, unsigned short)
TOOFAST_VECTORS(int, int)
TOOFAST_VECTORS(uint, unsigned)
TOOFAST_VECTORS(long, long)
TOOFAST_VECTORS(ulong, unsigned long)
TOOFAST_VECTORS(longlong, long long)
TOOFAST_VECTORS(ulonglong, unsigned long long)
TOOFAST_VECTORS(float, float)
TOOFAST_VECTORS(double, double)
#undef TOOFAST_VECTORS

struct dim3 {
  unsigned x, y, z;
  TOOFAST_ANYWHERE constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1)
      : x(x), y(y), z(z) {}
  TOOFAST_ANYWHERE constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  TOOFAST_ANYWHERE constexpr operator uint3() const { return {x, y, z}; }
};
