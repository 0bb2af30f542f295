// The built-ins of cl_khr_fp16. Most compute in float, which holds every half exactly.
#include "common.h"

#define WIDE(N, x) convert_float##N(x)
#define NARROW(N, x) convert_half##N(x)

// Conversions. Only vstore_half knows how to round in each direction.
#define EACH_ROUNDING(F, ...) F(_rtz, __VA_ARGS__) F(_rtp, __VA_ARGS__) F(_rtn, __VA_ARGS__)
#define CAST_(x, T) (T)(x)
#define CAST_VECTOR(x, T) __builtin_convertvector(x, T)
#define PLAIN_CONVERSION(N, CAST, TO, FROM)                                  \
  BUILTIN TO##N convert_##TO##N(FROM##N x) { return CAST(x, TO##N); }
#define PLAIN_CONVERSIONS(TO, FROM) \
  PLAIN_CONVERSION(, CAST_, TO, FROM) EACH_VECTOR(PLAIN_CONVERSION, CAST_VECTOR, TO, FROM)
#define TO_HALF(T) PLAIN_CONVERSIONS(half, T)
#define FROM_HALF(T) PLAIN_CONVERSIONS(T, half)
EACH_SCALAR(TO_HALF)
EACH_INTEGER(FROM_HALF)
FROM_HALF(float)
FROM_HALF(double)

#define ROUND_TO_HALF(MODE, N, T, VIA)                                  \
  BUILTIN half##N convert_half##N##MODE(T##N x) {                       \
    half##N result;                                                     \
    vstore_half##N##MODE(convert_##VIA##N##MODE(x), 0, (half*)&result); \
    return result;                                                      \
  }
#define ROUNDED_CONVERSIONS(N, T, VIA)                                         \
  BUILTIN half##N convert_half##N##_rte(T##N x) { return NARROW(N, x); }       \
  EACH_ROUNDING(ROUND_TO_HALF, N, T, VIA)
#define ROUNDED_VIA_FLOAT(T) EACH_WIDTH(ROUNDED_CONVERSIONS, T, float)
EACH_INTEGER(ROUNDED_VIA_FLOAT)
ROUNDED_VIA_FLOAT(half)
ROUNDED_VIA_FLOAT(float)
EACH_WIDTH(ROUNDED_CONVERSIONS, double, double)

#define WIDEN_FIRST(MODE, N, T, SATURATION)                        \
  BUILTIN T##N convert_##T##N##SATURATION##MODE(half##N x) {       \
    return convert_##T##N##SATURATION##MODE(WIDE(N, x));           \
  }
#define IN_EACH_MODE(...) WIDEN_FIRST(_rte, __VA_ARGS__) EACH_ROUNDING(WIDEN_FIRST, __VA_ARGS__)
#define TO_INTEGER(N, T) IN_EACH_MODE(N, T, ) IN_EACH_MODE(N, T, _sat) WIDEN_FIRST(, N, T, _sat)
#define TO_INTEGER_OF(T) EACH_WIDTH(TO_INTEGER, T)
EACH_INTEGER(TO_INTEGER_OF)
EACH_WIDTH(IN_EACH_MODE, float, )
EACH_WIDTH(IN_EACH_MODE, double, )

// Mathematical and common functions.
#define UNARY(N, NAME) \
  BUILTIN half##N NAME(half##N x) { return NARROW(N, NAME(WIDE(N, x))); }
#define BINARY(N, NAME) \
  BUILTIN half##N NAME(half##N x, half##N y) { return NARROW(N, NAME(WIDE(N, x), WIDE(N, y))); }
#define TERNARY(N, NAME)                                        \
  BUILTIN half##N NAME(half##N x, half##N y, half##N z) {       \
    return NARROW(N, NAME(WIDE(N, x), WIDE(N, y), WIDE(N, z))); \
  }
#define WITH_INTEGER(N, NAME) \
  BUILTIN half##N NAME(half##N x, int##N n) { return NARROW(N, NAME(WIDE(N, x), n)); }
#define WITH_OUTPUTS(SPACE, N)                                                                    \
  BUILTIN half##N frexp(half##N x, SPACE int##N* n) { return NARROW(N, frexp(WIDE(N, x), n)); }   \
  BUILTIN half##N lgamma_r(half##N x, SPACE int##N* n) {                                          \
    return NARROW(N, lgamma_r(WIDE(N, x), n));                                                    \
  }                                                                                               \
  BUILTIN half##N remquo(half##N x, half##N y, SPACE int##N* n) {                                 \
    return NARROW(N, remquo(WIDE(N, x), WIDE(N, y), n));                                          \
  }                                                                                               \
  BUILTIN half##N sincos(half##N x, SPACE half##N* cosine) {                                      \
    *cosine = cos(x);                                                                             \
    return sin(x);                                                                                \
  }                                                                                               \
  BUILTIN half##N modf(half##N x, SPACE half##N* whole) {                                         \
    float##N wide;                                                                                \
    *whole = trunc(x);                                                                            \
    return NARROW(N, modf(WIDE(N, x), &wide));                                                    \
  }                                                                                               \
  BUILTIN half##N fract(half##N x, SPACE half##N* whole) {                                        \
    float##N wide;                                                                                \
    *whole = floor(x);                                                                            \
    return convert_half##N##_rtz(fract(WIDE(N, x), &wide)); /* Rounding up could give 1. */       \
  }

#define MATHEMATICS(N, unused)                                                                    \
  UNARY(N, acos) UNARY(N, acosh) UNARY(N, acospi) UNARY(N, asin) UNARY(N, asinh) UNARY(N, asinpi) \
  UNARY(N, atan) UNARY(N, atanh) UNARY(N, atanpi) UNARY(N, cbrt) UNARY(N, ceil) UNARY(N, cos)     \
  UNARY(N, cosh) UNARY(N, cospi) UNARY(N, degrees) UNARY(N, erf) UNARY(N, erfc) UNARY(N, exp)     \
  UNARY(N, exp10) UNARY(N, exp2) UNARY(N, expm1) UNARY(N, fabs) UNARY(N, floor) UNARY(N, lgamma)  \
  UNARY(N, log) UNARY(N, log10) UNARY(N, log1p) UNARY(N, log2) UNARY(N, logb) UNARY(N, radians)   \
  UNARY(N, rint) UNARY(N, round) UNARY(N, rsqrt) UNARY(N, sign) UNARY(N, sin) UNARY(N, sinh)      \
  UNARY(N, sinpi) UNARY(N, sqrt) UNARY(N, tan) UNARY(N, tanh) UNARY(N, tanpi) UNARY(N, tgamma)    \
  UNARY(N, trunc) BINARY(N, atan2) BINARY(N, atan2pi) BINARY(N, copysign) BINARY(N, fdim)         \
  BINARY(N, fmax) BINARY(N, fmin) BINARY(N, fmod) BINARY(N, hypot) BINARY(N, max)                 \
  BINARY(N, maxmag) BINARY(N, min) BINARY(N, minmag) BINARY(N, pow) BINARY(N, powr)               \
  BINARY(N, remainder) BINARY(N, step) TERNARY(N, clamp) TERNARY(N, mix) TERNARY(N, smoothstep)   \
  WITH_INTEGER(N, ldexp) WITH_INTEGER(N, pown) WITH_INTEGER(N, rootn)                             \
  EACH_WRITABLE_SPACE(WITH_OUTPUTS, N)                                                            \
  BUILTIN int##N ilogb(half##N x) { return ilogb(WIDE(N, x)); }                                   \
  BUILTIN half##N nan(ushort##N code) { return as_half##N((ushort##N)(code | (ushort)0x7e00)); }
EACH_WIDTH(MATHEMATICS, )

#define SCALAR_SECOND(N, NAME) \
  BUILTIN half##N NAME(half##N x, half y) { return NAME(x, (half##N)y); }
#define WITH_SCALARS(N, unused)                                                                  \
  SCALAR_SECOND(N, fmax) SCALAR_SECOND(N, fmin) SCALAR_SECOND(N, max) SCALAR_SECOND(N, min)      \
  BUILTIN half##N ldexp(half##N x, int n) { return ldexp(x, (int##N)n); }                        \
  BUILTIN half##N clamp(half##N x, half a, half b) { return clamp(x, (half##N)a, (half##N)b); }  \
  BUILTIN half##N mix(half##N x, half##N y, half a) { return mix(x, y, (half##N)a); }            \
  BUILTIN half##N step(half edge, half##N x) { return step((half##N)edge, x); }                  \
  BUILTIN half##N smoothstep(half a, half b, half##N x) {                                        \
    return smoothstep((half##N)a, (half##N)b, x);                                                \
  }
EACH_VECTOR(WITH_SCALARS, )

// A float's neighbour, rounded onwards in the same direction, is the half's neighbour.
#define NEXT_AFTER(N, unused)                                                  \
  BUILTIN half##N nextafter(half##N x, half##N y) {                            \
    float##N next = nextafter(WIDE(N, x), WIDE(N, y));                         \
    return y > x ? convert_half##N##_rtp(next) : convert_half##N##_rtn(next);  \
  }
EACH_WIDTH(NEXT_AFTER, )

// Geometric functions.
#define GEOMETRY(N)                                                                           \
  UNARY(N, normalize)                                                                         \
  BUILTIN half dot(half##N x, half##N y) { return dot(WIDE(N, x), WIDE(N, y)); }              \
  BUILTIN half distance(half##N x, half##N y) { return distance(WIDE(N, x), WIDE(N, y)); }    \
  BUILTIN half length(half##N x) { return length(WIDE(N, x)); }
GEOMETRY() GEOMETRY(2) GEOMETRY(3) GEOMETRY(4) BINARY(3, cross) BINARY(4, cross)

// Relational functions. The operators already give 1 for a scalar and -1 for a lane.
#define RELATIONS(N, TRUTH)                                                                  \
  BUILTIN TRUTH##N isequal(half##N x, half##N y) { return x == y; }                          \
  BUILTIN TRUTH##N isnotequal(half##N x, half##N y) { return x != y; }                       \
  BUILTIN TRUTH##N isgreater(half##N x, half##N y) { return x > y; }                         \
  BUILTIN TRUTH##N isgreaterequal(half##N x, half##N y) { return x >= y; }                   \
  BUILTIN TRUTH##N isless(half##N x, half##N y) { return x < y; }                            \
  BUILTIN TRUTH##N islessequal(half##N x, half##N y) { return x <= y; }                      \
  BUILTIN TRUTH##N islessgreater(half##N x, half##N y) { return x < y || x > y; }            \
  BUILTIN TRUTH##N isordered(half##N x, half##N y) { return x == x && y == y; }              \
  BUILTIN TRUTH##N isunordered(half##N x, half##N y) { return x != x || y != y; }            \
  BUILTIN TRUTH##N isnan(half##N x) { return x != x; }                                       \
  BUILTIN TRUTH##N isfinite(half##N x) { return fabs(x) <= HALF_MAX; }                       \
  BUILTIN TRUTH##N isinf(half##N x) { return fabs(x) > HALF_MAX; }                           \
  BUILTIN TRUTH##N isnormal(half##N x) { return isfinite(x) && fabs(x) >= HALF_MIN; }        \
  BUILTIN TRUTH##N signbit(half##N x) { return as_short##N(x) < (short)0; }
RELATIONS(, int)
EACH_VECTOR(RELATIONS, short)

// Functions that only move bits.
#define SELECTIONS(N, unused)                                                      \
  BUILTIN half##N select(half##N x, half##N y, short##N c) { return c ? y : x; }   \
  BUILTIN half##N select(half##N x, half##N y, ushort##N c) { return c ? y : x; }  \
  BUILTIN half##N bitselect(half##N x, half##N y, half##N c) {                     \
    return as_half##N(bitselect(as_short##N(x), as_short##N(y), as_short##N(c)));  \
  }
EACH_WIDTH(SELECTIONS, )

#define SHUFFLE(N, M)                                                   \
  BUILTIN half##N shuffle(half##M x, ushort##N mask) {                  \
    return as_half##N(shuffle(as_short##M(x), mask));                   \
  }                                                                     \
  BUILTIN half##N shuffle2(half##M x, half##M y, ushort##N mask) {      \
    return as_half##N(shuffle2(as_short##M(x), as_short##M(y), mask));  \
  }
#define SHUFFLES(N) SHUFFLE(N, 2) SHUFFLE(N, 4) SHUFFLE(N, 8) SHUFFLE(N, 16)
SHUFFLES(2) SHUFFLES(4) SHUFFLES(8) SHUFFLES(16)
