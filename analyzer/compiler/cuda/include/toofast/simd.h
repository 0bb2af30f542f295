// Functions on the bytes or the halves of one word, and dot products of them.
#pragma once

#include "bits.h"
#include "vectors.h"

namespace __toofast {

template <class Part>
TOOFAST_DEVICE int part(unsigned word, int index) {
  return Part(word >> 8 * sizeof(Part) * index);
}

template <class Part>
TOOFAST_DEVICE int saturate(int x) {
  constexpr int count = 1 << 8 * sizeof(Part), lowest = Part(-1) < 0 ? -count / 2 : 0;
  return min(max(x, lowest), lowest + count - 1);
}

}  // namespace __toofast

// `result` is computed from the parts `x` and `y`, and is packed or summed by `merge`.
#define TOOFAST_PARTS(name, n, Part, merge, result, ...)                                \
  TOOFAST_DEVICE unsigned name(unsigned a, unsigned b __VA_ARGS__) {                    \
    using Element = Part;                                                               \
    unsigned all = 0;                                                                   \
    for (int i = 0; i < n; ++i) {                                                       \
      const int x = __toofast::part<Element>(a, i), y = __toofast::part<Element>(b, i); \
      all += merge(n, result);                                                          \
    }                                                                                   \
    return all;                                                                         \
  }
#define TOOFAST_PACK(n, result) (unsigned(result) & ~0u >> (32 - 32 / n)) << 32 / n * i
#define TOOFAST_SUM(n, result) (result)
#define TOOFAST_SIGNED(name, ...) \
  TOOFAST_PARTS(name##2, 2, short, __VA_ARGS__) TOOFAST_PARTS(name##4, 4, signed char, __VA_ARGS__)
#define TOOFAST_UNSIGNED(name, ...)                      \
  TOOFAST_PARTS(name##2, 2, unsigned short, __VA_ARGS__) \
  TOOFAST_PARTS(name##4, 4, unsigned char, __VA_ARGS__)
#define TOOFAST_BOTH(name, ...) \
  TOOFAST_SIGNED(name##s, __VA_ARGS__) TOOFAST_UNSIGNED(name##u, __VA_ARGS__)
#define TOOFAST_COMPARE(Signs, name, op) \
  Signs(__vcmp##name, TOOFAST_PACK, -(x op y)) Signs(__vset##name, TOOFAST_PACK, x op y)

TOOFAST_SIGNED(__vabs, TOOFAST_PACK, abs(x), = 0)
TOOFAST_SIGNED(__vabsss, TOOFAST_PACK, __toofast::saturate<Element>(abs(x)), = 0)
TOOFAST_SIGNED(__vneg, TOOFAST_PACK, -x, = 0)
TOOFAST_SIGNED(__vnegss, TOOFAST_PACK, __toofast::saturate<Element>(-x), = 0)
TOOFAST_SIGNED(__vadd, TOOFAST_PACK, x + y)
TOOFAST_SIGNED(__vsub, TOOFAST_PACK, x - y)
TOOFAST_SIGNED(__vaddss, TOOFAST_PACK, __toofast::saturate<Element>(x + y))
TOOFAST_SIGNED(__vsubss, TOOFAST_PACK, __toofast::saturate<Element>(x - y))
TOOFAST_UNSIGNED(__vaddus, TOOFAST_PACK, __toofast::saturate<Element>(x + y))
TOOFAST_UNSIGNED(__vsubus, TOOFAST_PACK, __toofast::saturate<Element>(x - y))
TOOFAST_UNSIGNED(__vhaddu, TOOFAST_PACK, (x + y) / 2)
TOOFAST_BOTH(__vavg, TOOFAST_PACK, (x + y + (x + y < 0 ? -1 : 1)) / 2)
TOOFAST_BOTH(__vabsdiff, TOOFAST_PACK, abs(x - y))
TOOFAST_BOTH(__vsad, TOOFAST_SUM, abs(x - y))
TOOFAST_BOTH(__vmin, TOOFAST_PACK, min(x, y))
TOOFAST_BOTH(__vmax, TOOFAST_PACK, max(x, y))
TOOFAST_COMPARE(TOOFAST_SIGNED, eq, ==)
TOOFAST_COMPARE(TOOFAST_SIGNED, ne, !=)
TOOFAST_COMPARE(TOOFAST_BOTH, lt, <)
TOOFAST_COMPARE(TOOFAST_BOTH, le, <=)
TOOFAST_COMPARE(TOOFAST_BOTH, gt, >)
TOOFAST_COMPARE(TOOFAST_BOTH, ge, >=)

#define TOOFAST_DOT(name, T, A, B, Wide, Narrow, count, first)                    \
  TOOFAST_DEVICE T name(T a, T b, T sum) {                                        \
    for (int i = 0; i < count; ++i)                                               \
      sum += __toofast::part<Wide>(a, i) * __toofast::part<Narrow>(b, first + i); \
    return sum;                                                                   \
  }                                                                               \
  TOOFAST_DEVICE T name(A a, B b, T sum) {                                        \
    return name(__builtin_bit_cast(T, a), __builtin_bit_cast(T, b), sum);         \
  }
#define TOOFAST_DOTS(sign, u)                                                        \
  TOOFAST_DOT(__dp4a, sign int, u##char4, u##char4, sign char, sign char, 4, 0)      \
  TOOFAST_DOT(__dp2a_lo, sign int, u##short2, u##char4, sign short, sign char, 2, 0) \
  TOOFAST_DOT(__dp2a_hi, sign int, u##short2, u##char4, sign short, sign char, 2, 2)
TOOFAST_DOTS(signed, )
TOOFAST_DOTS(unsigned, u)

// The functions for dynamic programming, on a whole word or on its halves.
#define TOOFAST_EXTREME(name, kind, T, pick, add)                                      \
  TOOFAST_DEVICE T __vi##name##3_##kind(T a, T b, T c) { return pick(pick(a, b), c); } \
  TOOFAST_DEVICE T __viadd##name##_##kind(T a, T b, T c) { return pick(T(add), c); }
#define TOOFAST_RELU(name, kind, T, pick, larger)                                         \
  TOOFAST_DEVICE T __vi##name##_##kind##_relu(T a, T b) { return larger(pick(a, b), 0); } \
  TOOFAST_DEVICE T __vi##name##3_##kind##_relu(T a, T b, T c) {                           \
    return larger(__vi##name##3_##kind(a, b, c), 0);                                      \
  }                                                                                       \
  TOOFAST_DEVICE T __viadd##name##_##kind##_relu(T a, T b, T c) {                         \
    return larger(__viadd##name##_##kind(a, b, c), 0);                                    \
  }
#define TOOFAST_EXTREMES(name)                                         \
  TOOFAST_EXTREME(name, s32, int, name, a + b)                         \
  TOOFAST_EXTREME(name, u32, unsigned, name, a + b)                    \
  TOOFAST_EXTREME(name, s16x2, unsigned, __v##name##s2, __vadd2(a, b)) \
  TOOFAST_EXTREME(name, u16x2, unsigned, __v##name##u2, __vadd2(a, b)) \
  TOOFAST_RELU(name, s32, int, name, max)                              \
  TOOFAST_RELU(name, s16x2, unsigned, __v##name##s2, __vmaxs2)
TOOFAST_EXTREMES(min)
TOOFAST_EXTREMES(max)
