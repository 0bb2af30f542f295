// What half and bfloat16 share. Both compute in float and round the result.
#pragma once

#include "../toofast_cuda.h"

#define TOOFAST_NARROW_ARITHMETIC(T, op, name)                                           \
  TOOFAST_ANYWHERE T operator op(T x, T y) { return float(x) op float(y); }              \
  TOOFAST_ANYWHERE T##2 operator op(T##2 a, T##2 b) { return {a.x op b.x, a.y op b.y}; } \
  TOOFAST_ANYWHERE T& operator op##=(T & x, T y) { return x = x op y; }                  \
  TOOFAST_ANYWHERE T##2 & operator op##=(T##2 & a, T##2 b) { return a = a op b; }        \
  TOOFAST_ANYWHERE T __h##name(T x, T y) { return x op y; }                              \
  TOOFAST_ANYWHERE T##2 __h##name##2(T##2 a, T##2 b) { return a op b; }

#define TOOFAST_NARROW_COMPARISON(T, op, name)                                 \
  TOOFAST_ANYWHERE bool operator op(T x, T y) { return float(x) op float(y); } \
  TOOFAST_ANYWHERE bool __h##name(T x, T y) { return x op y; }

#define TOOFAST_NARROW_MATH(T, name)                       \
  TOOFAST_DEVICE T h##name(T x) { return name(float(x)); } \
  TOOFAST_DEVICE T##2 h2##name(T##2 a) { return {h##name(a.x), h##name(a.y)}; }

#define TOOFAST_NARROW_SHUFFLE(T, name) \
  TOOFAST_SHUFFLE_AS(T, short, name)    \
  TOOFAST_SHUFFLE_AS(T##2, int, name)

// `word` is the type's name within the names of conversions, as in __float2half.
#define TOOFAST_NARROW_FLOAT(T, word)                                                          \
  struct __align__(4) T##2 {                                                                   \
    T x, y;                                                                                    \
    T##2() = default;                                                                          \
    TOOFAST_ANYWHERE T##2(T x, T y) : x(x), y(y) {}                                            \
  };                                                                                           \
  TOOFAST_ANYWHERE T __float2##word(float x) { return x; }                                     \
  TOOFAST_ANYWHERE T __float2##word##_rn(float x) { return x; }                                \
  TOOFAST_ANYWHERE T __double2##word(double x) { return x; }                                   \
  TOOFAST_ANYWHERE T __int2##word##_rn(int x) { return x; }                                    \
  TOOFAST_ANYWHERE float __##word##2float(T x) { return x; }                                   \
  TOOFAST_ANYWHERE T##2 make_##word##2(T x, T y) { return {x, y}; }                            \
  TOOFAST_ANYWHERE T##2 __halves2##word##2(T x, T y) { return {x, y}; }                        \
  TOOFAST_ANYWHERE T##2 __##word##2##word##2(T x) { return {x, x}; }                           \
  TOOFAST_ANYWHERE T##2 __float2##word##2_rn(float x) { return {x, x}; }                       \
  TOOFAST_ANYWHERE T##2 __floats2##word##2_rn(float x, float y) { return {x, y}; }             \
  TOOFAST_ANYWHERE T##2 __float22##word##2_rn(float2 a) { return {a.x, a.y}; }                 \
  TOOFAST_ANYWHERE float2 __##word##22float2(T##2 a) { return {a.x, a.y}; }                    \
  TOOFAST_ANYWHERE T __low2##word(T##2 a) { return a.x; }                                      \
  TOOFAST_ANYWHERE T __high2##word(T##2 a) { return a.y; }                                     \
  TOOFAST_ANYWHERE float __low2float(T##2 a) { return a.x; }                                   \
  TOOFAST_ANYWHERE float __high2float(T##2 a) { return a.y; }                                  \
  TOOFAST_ANYWHERE unsigned short __##word##_as_ushort(T x) {                                  \
    return __builtin_bit_cast(unsigned short, x);                                              \
  }                                                                                            \
  TOOFAST_ANYWHERE T __ushort_as_##word(unsigned short x) { return __builtin_bit_cast(T, x); } \
  TOOFAST_NARROW_ARITHMETIC(T, +, add)                                                         \
  TOOFAST_NARROW_ARITHMETIC(T, -, sub)                                                         \
  TOOFAST_NARROW_ARITHMETIC(T, *, mul)                                                         \
  TOOFAST_NARROW_ARITHMETIC(T, /, div)                                                         \
  TOOFAST_NARROW_COMPARISON(T, ==, eq)                                                         \
  TOOFAST_NARROW_COMPARISON(T, !=, neu)                                                        \
  TOOFAST_NARROW_COMPARISON(T, <, lt)                                                          \
  TOOFAST_NARROW_COMPARISON(T, <=, le)                                                         \
  TOOFAST_NARROW_COMPARISON(T, >, gt)                                                          \
  TOOFAST_NARROW_COMPARISON(T, >=, ge)                                                         \
  TOOFAST_ANYWHERE bool __hne(T x, T y) { return x < y || x > y; }                             \
  TOOFAST_ANYWHERE T operator-(T x) { return -float(x); }                                      \
  TOOFAST_ANYWHERE T##2 operator-(T##2 a) { return {-a.x, -a.y}; }                             \
  TOOFAST_ANYWHERE T __hneg(T x) { return -x; }                                                \
  TOOFAST_DEVICE T __habs(T x) { return fabs(float(x)); }                                      \
  TOOFAST_DEVICE T __hmin(T x, T y) { return min(float(x), float(y)); }                        \
  TOOFAST_DEVICE T __hmax(T x, T y) { return max(float(x), float(y)); }                        \
  TOOFAST_DEVICE T __hfma(T x, T y, T z) { return fma(float(x), float(y), float(z)); }         \
  TOOFAST_DEVICE T##2 __hmin2(T##2 a, T##2 b) { return {__hmin(a.x, b.x), __hmin(a.y, b.y)}; } \
  TOOFAST_DEVICE T##2 __hmax2(T##2 a, T##2 b) { return {__hmax(a.x, b.x), __hmax(a.y, b.y)}; } \
  TOOFAST_DEVICE T##2 __hfma2(T##2 a, T##2 b, T##2 c) {                                        \
    return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};                                     \
  }                                                                                            \
  TOOFAST_NARROW_MATH(T, cos)                                                                  \
  TOOFAST_NARROW_MATH(T, exp)                                                                  \
  TOOFAST_NARROW_MATH(T, log)                                                                  \
  TOOFAST_NARROW_MATH(T, rsqrt)                                                                \
  TOOFAST_NARROW_MATH(T, sin)                                                                  \
  TOOFAST_NARROW_MATH(T, sqrt)                                                                 \
  TOOFAST_NARROW_SHUFFLE(T, __shfl_sync)                                                       \
  TOOFAST_NARROW_SHUFFLE(T, __shfl_up_sync)                                                    \
  TOOFAST_NARROW_SHUFFLE(T, __shfl_down_sync)                                                  \
  TOOFAST_NARROW_SHUFFLE(T, __shfl_xor_sync)
