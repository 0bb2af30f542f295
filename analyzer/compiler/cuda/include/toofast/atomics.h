// Atomic functions. Each becomes an atomicrmw or a cmpxchg, and orders nothing else.
#pragma once

#include "qualifiers.h"

#define TOOFAST_ATOMIC(name, T, operation) \
  TOOFAST_DEVICE T name(T* address, T value) { return operation(address, value, __ATOMIC_RELAXED); }

#define TOOFAST_INTEGER_ATOMICS(T)                                                  \
  TOOFAST_ATOMIC(atomicAdd, T, __atomic_fetch_add)                                  \
  TOOFAST_ATOMIC(atomicSub, T, __atomic_fetch_sub)                                  \
  TOOFAST_ATOMIC(atomicMin, T, __atomic_fetch_min)                                  \
  TOOFAST_ATOMIC(atomicMax, T, __atomic_fetch_max)                                  \
  TOOFAST_ATOMIC(atomicAnd, T, __atomic_fetch_and)                                  \
  TOOFAST_ATOMIC(atomicOr, T, __atomic_fetch_or)                                    \
  TOOFAST_ATOMIC(atomicXor, T, __atomic_fetch_xor)                                  \
  TOOFAST_ATOMIC(atomicExch, T, __atomic_exchange_n)                                \
  TOOFAST_DEVICE T atomicCAS(T* address, T expected, T value) {                     \
    __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, \
                                __ATOMIC_RELAXED);                                  \
    return expected;                                                                \
  }
TOOFAST_INTEGER_ATOMICS(int)
TOOFAST_INTEGER_ATOMICS(unsigned)
TOOFAST_INTEGER_ATOMICS(unsigned short)
TOOFAST_INTEGER_ATOMICS(long long)
TOOFAST_INTEGER_ATOMICS(unsigned long long)
TOOFAST_ATOMIC(atomicAdd, float, __atomic_fetch_add)
TOOFAST_ATOMIC(atomicAdd, double, __atomic_fetch_add)
#undef TOOFAST_INTEGER_ATOMICS
#undef TOOFAST_ATOMIC

TOOFAST_DEVICE float atomicExch(float* address, float value) {
  return __builtin_bit_cast(float, atomicExch((int*)address, __builtin_bit_cast(int, value)));
}

// The loop starts from a guess, since a plain load of the counter would be a race.
#define TOOFAST_WRAPPING_ATOMIC(name, next)                          \
  TOOFAST_DEVICE unsigned name(unsigned* address, unsigned limit) {  \
    for (unsigned old = 0, seen;; old = seen)                        \
      if ((seen = atomicCAS(address, old, next)) == old) return old; \
  }
TOOFAST_WRAPPING_ATOMIC(atomicInc, old >= limit ? 0 : old + 1)
TOOFAST_WRAPPING_ATOMIC(atomicDec, old == 0 || old > limit ? limit : old - 1)
#undef TOOFAST_WRAPPING_ATOMIC

#define TOOFAST_SCOPES(name)                           \
  template <class... Ts>                               \
  TOOFAST_DEVICE auto name##_block(Ts... arguments) {  \
    return name(arguments...);                         \
  }                                                    \
  template <class... Ts>                               \
  TOOFAST_DEVICE auto name##_system(Ts... arguments) { \
    return name(arguments...);                         \
  }
TOOFAST_SCOPES(atomicAdd)
TOOFAST_SCOPES(atomicSub)
TOOFAST_SCOPES(atomicMin)
TOOFAST_SCOPES(atomicMax)
TOOFAST_SCOPES(atomicAnd)
TOOFAST_SCOPES(atomicOr)
TOOFAST_SCOPES(atomicXor)
TOOFAST_SCOPES(atomicExch)
TOOFAST_SCOPES(atomicCAS)
TOOFAST_SCOPES(atomicInc)
TOOFAST_SCOPES(atomicDec)
#undef TOOFAST_SCOPES
