// Fences, and loads and stores with cache hints, which touch the same bytes as plain ones.
#pragma once

#include "qualifiers.h"

TOOFAST_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
TOOFAST_DEVICE void __threadfence() { __nvvm_membar_gl(); }
TOOFAST_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }

#define TOOFAST_LOAD(name)                  \
  template <class T>                        \
  TOOFAST_DEVICE T name(const T* address) { \
    return *address;                        \
  }
TOOFAST_LOAD(__ldg)
TOOFAST_LOAD(__ldca)
TOOFAST_LOAD(__ldcg)
TOOFAST_LOAD(__ldcs)
TOOFAST_LOAD(__ldcv)
TOOFAST_LOAD(__ldlu)
#undef TOOFAST_LOAD

#define TOOFAST_STORE(name)                           \
  template <class T, class Value>                     \
  TOOFAST_DEVICE void name(T* address, Value value) { \
    *address = value;                                 \
  }
TOOFAST_STORE(__stcg)
TOOFAST_STORE(__stcs)
TOOFAST_STORE(__stwb)
TOOFAST_STORE(__stwt)
#undef TOOFAST_STORE

__device__ size_t __cvta_generic_to_shared(const void* address);
