// cuRAND's generators, left undefined: a kernel that calls one gives `unknown`.
#pragma once
#pragma clang system_header

#include "toofast_cuda.h"

#define TOOFAST_GENERATOR(name, alignment, words) \
  struct __align__(alignment) curandState##name { \
    unsigned state[words];                        \
  };                                              \
  using curandState##name##_t = curandState##name;
TOOFAST_GENERATOR(XORWOW, 8, 12)
TOOFAST_GENERATOR(MRG32k3a, 8, 12)
TOOFAST_GENERATOR(Philox4_32_10, 16, 16)
TOOFAST_GENERATOR(Sobol32, 4, 35)
using curandState = curandStateXORWOW;
using curandState_t = curandState;

#define TOOFAST_DRAW(Result, name) \
  template <class... Arguments>    \
  __device__ Result name(Arguments...);
TOOFAST_DRAW(void, curand_init)
TOOFAST_DRAW(void, skipahead)
TOOFAST_DRAW(void, skipahead_sequence)
TOOFAST_DRAW(unsigned, curand)
TOOFAST_DRAW(uint4, curand4)
TOOFAST_DRAW(unsigned, curand_poisson)

#define TOOFAST_DISTRIBUTION(name) \
  TOOFAST_DRAW(float, name)        \
  TOOFAST_DRAW(float2, name##2)    \
  TOOFAST_DRAW(float4, name##4)    \
  TOOFAST_DRAW(double, name##_double) TOOFAST_DRAW(double2, name##2_double)
TOOFAST_DISTRIBUTION(curand_uniform)
TOOFAST_DISTRIBUTION(curand_normal)
TOOFAST_DISTRIBUTION(curand_log_normal)
