// Fences, and loads and stores with cache hints, which touch the same bytes as plain ones.
#pragma once

#include "qualifiers.h"

TOOFAST_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
TOOFAST_DEVICE void __threadfence() { __nvvm_membar_gl(); }
TOOFAST_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }

#define TOOFAST_LOAD(name)                      \
  template <class _Tp>                          \
  TOOFAST_DEVICE _Tp name(const _Tp* address) { \
    return *address;                            \
  }
TOOFAST_LOAD(__ldg)
TOOFAST_LOAD(__ldca)
TOOFAST_LOAD(__ldcg)
TOOFAST_LOAD(__ldcs)
TOOFAST_LOAD(__ldcv)
TOOFAST_LOAD(__ldlu)
#undef TOOFAST_LOAD

#define TOOFAST_STORE(name)                             \
  template <class _Tp, class Value>                     \
  TOOFAST_DEVICE void name(_Tp* address, Value value) { \
    *address = value;                                   \
  }
TOOFAST_STORE(__stcg)
TOOFAST_STORE(__stcs)
TOOFAST_STORE(__stwb)
TOOFAST_STORE(__stwt)
#undef TOOFAST_STORE

// Left undefined: a kernel that calls one gives `unknown`.
#define TOOFAST_SPACE(space, Space)                                 \
  __device__ size_t __cvta_generic_to_##space(const void* address); \
  __device__ void* __cvta_##space##_to_generic(size_t address);     \
  __device__ unsigned __is##Space(const void* address);
TOOFAST_SPACE(global, Global)
TOOFAST_SPACE(shared, Shared)
TOOFAST_SPACE(constant, Constant)
TOOFAST_SPACE(local, Local)
