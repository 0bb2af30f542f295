// Included ahead of every CUDA file: what nvcc provides without being asked.
// No name in these headers is one capital letter, since `-D T=float` or `-D N=64` would replace it.
#pragma once
#pragma clang system_header

#include "toofast/atomics.h"
#include "toofast/bits.h"
#include "toofast/c_library.h"
#include "toofast/derived_math.h"
#include "toofast/math_functions.h"
#include "toofast/memory.h"
#include "toofast/qualifiers.h"
#include "toofast/rounding.h"
#include "toofast/runtime.h"
#include "toofast/simd.h"
#include "toofast/textures.h"
#include "toofast/threads.h"
#include "toofast/vectors.h"
#include "toofast/warps.h"

// These come last: Clang compiles a constexpr function of theirs for the device too, unless a
// device function of that signature is already declared. Kernels need none of them.
#if __has_include(<cmath>)
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <new>
#include <utility>
#endif
