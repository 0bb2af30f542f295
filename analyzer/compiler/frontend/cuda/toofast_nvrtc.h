// Included ahead of what NVRTC compiles: the parts of the C and C++ libraries that kernels use, and
// that can be taken neither from the host's headers nor from libcu++.
#pragma once

// The host's macros name these parts of GCC and glibc, which NVRTC lacks.
#define __builtin_huge_val() (1.0 / 0.0)
#define __builtin_huge_valf() (1.0f / 0.0f)
#define __builtin_inf() (1.0 / 0.0)
#define __builtin_inff() (1.0f / 0.0f)
#define __builtin_nan(payload) __longlong_as_double(0x7ff8000000000000)
#define __builtin_nanf(payload) __int_as_float(0x7fc00000)
#define __builtin_offsetof(type, member) ((size_t)__INTADDR__(&((type*)0)->member))
#define __extension__
#define __assert_fail(text, file, line, function) __assertfail(text, file, line, function, 1)

// nvcc still takes this keyword, and ignores it.
#define register

// No host code shares such a variable, and NVRTC cannot tell the symbol of a managed one.
#undef __managed__
#define __managed__ __device__

namespace std {
using ::ptrdiff_t;
using ::size_t;
using nullptr_t = decltype(nullptr);

template <class T>
constexpr const T& min(const T& a, const T& b) {
  return b < a ? b : a;
}
template <class T>
constexpr const T& max(const T& a, const T& b) {
  return a < b ? b : a;
}
template <class T>
constexpr T min(initializer_list<T> values) {
  T least = *values.begin();
  for (const T& value : values) least = std::min(least, value);
  return least;
}
template <class T>
constexpr T max(initializer_list<T> values) {
  T most = *values.begin();
  for (const T& value : values) most = std::max(most, value);
  return most;
}
template <class T>
constexpr const T& clamp(const T& value, const T& low, const T& high) {
  return std::min(std::max(value, low), high);
}
template <class T>
constexpr void swap(T& a, T& b) {
  T kept = std::move(a);
  a = std::move(b);
  b = std::move(kept);
}
}  // namespace std
