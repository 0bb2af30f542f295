// Textures and surfaces. The functions are left undefined: a kernel that calls one gives `unknown`.
#pragma once

#include "runtime.h"

using cudaTextureObject_t = unsigned long long;
using cudaSurfaceObject_t = unsigned long long;
using cudaArray_t = struct cudaArray*;

enum cudaChannelFormatKind {
  cudaChannelFormatKindSigned,
  cudaChannelFormatKindUnsigned,
  cudaChannelFormatKindFloat
};
enum cudaResourceType {
  cudaResourceTypeArray,
  cudaResourceTypeMipmappedArray,
  cudaResourceTypeLinear,
  cudaResourceTypePitch2D
};
enum cudaTextureAddressMode {
  cudaAddressModeWrap,
  cudaAddressModeClamp,
  cudaAddressModeMirror,
  cudaAddressModeBorder
};
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };

struct cudaChannelFormatDesc {
  int x, y, z, w;
  cudaChannelFormatKind f;
};

struct cudaResourceDesc {
  cudaResourceType resType;
  union {
    struct {
      cudaArray_t array;
    } array;
    struct {
      void* devPtr;
      cudaChannelFormatDesc desc;
      size_t sizeInBytes;
    } linear;
    struct {
      void* devPtr;
      cudaChannelFormatDesc desc;
      size_t width, height, pitchInBytes;
    } pitch2D;
  } res;
};

struct cudaTextureDesc {
  cudaTextureAddressMode addressMode[3];
  cudaTextureFilterMode filterMode;
  cudaTextureReadMode readMode;
  float borderColor[4];
  int normalizedCoords;
};

template <class _Tp>
cudaChannelFormatDesc cudaCreateChannelDesc();
cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind);
cudaError_t cudaMallocArray(cudaArray_t*, const cudaChannelFormatDesc*, size_t width,
                            size_t height = 0, unsigned flags = 0);
cudaError_t cudaFreeArray(cudaArray_t);
cudaError_t cudaMemcpy2DToArray(cudaArray_t, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind);
cudaError_t cudaCreateTextureObject(cudaTextureObject_t*, const cudaResourceDesc*,
                                    const cudaTextureDesc*, const void* view);
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t);
cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t*, const cudaResourceDesc*);
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t);

enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
enum { cudaTextureType1D = 1, cudaTextureType2D, cudaTextureType3D };

// A texture reference, as before CUDA 12.
template <class _Tp, int Dimensions = 1, cudaTextureReadMode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture {
  int normalized;
  cudaTextureFilterMode filterMode;
  cudaTextureAddressMode addressMode[3];
  cudaChannelFormatDesc channelDesc;
};

#define TOOFAST_FETCH(name)                                      \
  template <class _Tp>                                           \
  __device__ _Tp name(cudaTextureObject_t, ...);                 \
  template <class _Tp>                                           \
  __device__ void name(_Tp* value, cudaTextureObject_t, ...);    \
  template <class _Tp, int Dimensions, cudaTextureReadMode Mode> \
  __device__ _Tp name(texture<_Tp, Dimensions, Mode>, ...);
#define TOOFAST_SHAPE(shape)       \
  TOOFAST_FETCH(tex##shape)        \
  TOOFAST_FETCH(tex##shape##Lod)   \
  TOOFAST_FETCH(tex##shape##Grad)  \
  TOOFAST_FETCH(surf##shape##read) \
  template <class _Tp>             \
  __device__ void surf##shape##write(_Tp value, cudaSurfaceObject_t, ...);
TOOFAST_FETCH(tex1Dfetch)
TOOFAST_FETCH(tex2Dgather)
TOOFAST_SHAPE(1D)
TOOFAST_SHAPE(2D)
TOOFAST_SHAPE(3D)
TOOFAST_SHAPE(1DLayered)
TOOFAST_SHAPE(2DLayered)
TOOFAST_SHAPE(Cubemap)
TOOFAST_SHAPE(CubemapLayered)
