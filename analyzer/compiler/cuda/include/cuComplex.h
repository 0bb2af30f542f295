// Complex numbers as pairs of floats or doubles.
#pragma once
#pragma clang system_header

#include "toofast_cuda.h"

using cuFloatComplex = float2;
using cuDoubleComplex = double2;
using cuComplex = cuFloatComplex;

#define TOOFAST_COMPLEX(T, Name, f)                                                  \
  TOOFAST_ANYWHERE T##2 make_cu##Name##Complex(T x, T y) { return {x, y}; }          \
  TOOFAST_ANYWHERE T cuCreal##f(T##2 a) { return a.x; }                              \
  TOOFAST_ANYWHERE T cuCimag##f(T##2 a) { return a.y; }                              \
  TOOFAST_ANYWHERE T cuCabs##f(T##2 a) { return hypot##f(a.x, a.y); }                \
  TOOFAST_ANYWHERE T##2 cuConj##f(T##2 a) { return {a.x, -a.y}; }                    \
  TOOFAST_ANYWHERE T##2 cuCadd##f(T##2 a, T##2 b) { return {a.x + b.x, a.y + b.y}; } \
  TOOFAST_ANYWHERE T##2 cuCsub##f(T##2 a, T##2 b) { return {a.x - b.x, a.y - b.y}; } \
  TOOFAST_ANYWHERE T##2 cuCmul##f(T##2 a, T##2 b) {                                  \
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};                           \
  }                                                                                  \
  TOOFAST_ANYWHERE T##2 cuCfma##f(T##2 a, T##2 b, T##2 c) {                          \
    return cuCadd##f(cuCmul##f(a, b), c);                                            \
  }                                                                                  \
  TOOFAST_ANYWHERE T##2 cuCdiv##f(T##2 a, T##2 b) {                                  \
    const T length = cuCabs##f(b);                                                   \
    const T##2 turned = cuCmul##f(a, {b.x / length, -b.y / length});                 \
    return {turned.x / length, turned.y / length};                                   \
  }
TOOFAST_COMPLEX(float, Float, f)
TOOFAST_COMPLEX(double, Double, )

TOOFAST_ANYWHERE cuComplex make_cuComplex(float x, float y) { return {x, y}; }
TOOFAST_ANYWHERE double2 cuComplexFloatToDouble(float2 a) { return {a.x, a.y}; }
TOOFAST_ANYWHERE float2 cuComplexDoubleToFloat(double2 a) { return make_float2(a.x, a.y); }
