// Included ahead of what NVRTC compiles. Under nvcc, <cmath> computes in `double` where a
// function's arguments are integers or of mixed types. NVRTC lacks those overloads.
#pragma once

// Only built-in numbers have a `promoted`, so that `half` and users' types keep their own
// overloads.
template <bool is_number>
struct __toofast_if {};
template <>
struct __toofast_if<true> {
  using promoted = double;
};
template <class... _Types>
using __toofast_promoted = typename __toofast_if<!(__is_class(_Types) || ...)>::promoted;

#define TOOFAST_UNARY(name)                         \
  template <class _Tp, class = decltype(_Tp() % 1)> \
  __toofast_promoted<_Tp> name(_Tp x) {             \
    return name(double(x));                         \
  }
#define TOOFAST_BINARY(name)                                       \
  template <class _Tp, class _Up, class = decltype(_Tp() * _Up())> \
  __toofast_promoted<_Tp, _Up> name(_Tp x, _Up y) {                \
    return name(double(x), double(y));                             \
  }

// NVRTC's own `pow(float, int)` stays in `float`, which is much faster than what nvcc compiles.
inline float __toofast_pow(float x, float y) { return pow(x, y); }
inline double __toofast_pow(double x, double y) { return pow(x, y); }
#define pow __toofast_pow

// clang-format off
TOOFAST_UNARY(acos) TOOFAST_UNARY(asin) TOOFAST_UNARY(atan) TOOFAST_UNARY(cbrt) TOOFAST_UNARY(ceil)
TOOFAST_UNARY(cos) TOOFAST_UNARY(cosh) TOOFAST_UNARY(erf) TOOFAST_UNARY(exp) TOOFAST_UNARY(exp2)
TOOFAST_UNARY(fabs) TOOFAST_UNARY(floor) TOOFAST_UNARY(lgamma) TOOFAST_UNARY(log)
TOOFAST_UNARY(log10) TOOFAST_UNARY(log2) TOOFAST_UNARY(round) TOOFAST_UNARY(sin) TOOFAST_UNARY(sinh)
TOOFAST_UNARY(sqrt) TOOFAST_UNARY(tan) TOOFAST_UNARY(tanh) TOOFAST_UNARY(tgamma)
TOOFAST_BINARY(atan2) TOOFAST_BINARY(copysign) TOOFAST_BINARY(fdim) TOOFAST_BINARY(fmax)
TOOFAST_BINARY(fmin) TOOFAST_BINARY(fmod) TOOFAST_BINARY(hypot) TOOFAST_BINARY(pow)
TOOFAST_BINARY(remainder)
// clang-format on
#undef TOOFAST_UNARY
#undef TOOFAST_BINARY

#ifdef _LIBCUDACXX_CUDA_API_VERSION
                                namespace cuda::std {
  using ::pow;
}
#endif
