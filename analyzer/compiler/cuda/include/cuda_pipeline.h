// Asynchronous copies, which the tracer makes at once. So it misses a wait that is left out.
#pragma once
#pragma clang system_header

#include "toofast_cuda.h"

namespace __toofast {

template <class Word>
TOOFAST_DEVICE void copy_word(void* to, const void* from) {
  *static_cast<Word*>(to) = *static_cast<const Word*>(from);
}

}  // namespace __toofast

TOOFAST_DEVICE void __pipeline_memcpy_async(void* to, const void* from, size_t bytes,
                                            size_t zeros = 0) {
  if (zeros != 0) {
    memcpy(to, from, bytes - zeros);
    memset(static_cast<char*>(to) + bytes - zeros, 0, zeros);
  } else if (bytes == 16) {
    __toofast::copy_word<int4>(to, from);
  } else if (bytes == 8) {
    __toofast::copy_word<long>(to, from);
  } else {
    __toofast::copy_word<int>(to, from);
  }
}
TOOFAST_DEVICE void __pipeline_commit() {}
TOOFAST_DEVICE void __pipeline_wait_prior(size_t) {}
