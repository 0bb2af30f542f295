// CUDA's keywords and version macros.
#pragma once

#include <stddef.h>

#ifndef __CUDACC__
#define __CUDACC__ 1
#endif
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define CUDA_VERSION 12000
#define CUDART_VERSION 12000
#define CUDART_CB

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __grid_constant__
#define __maxnreg__(registers)
#define __cluster_dims__(...)
#define __inline_hint__
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))

// Inlined without debug information, so that what a function does is located at its caller's line.
#define TOOFAST_DEVICE __device__ inline __attribute__((always_inline, nodebug))
#define TOOFAST_ANYWHERE __host__ TOOFAST_DEVICE
