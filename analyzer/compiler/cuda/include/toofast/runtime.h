// The common part of the runtime API, declared so that the host code beside kernels parses.
#pragma once

#include "runtime_types.h"

// Clang lowers <<<...>>> to one of these two, by the toolkit version it assumes.
extern "C" cudaError_t cudaConfigureCall(dim3 grid, dim3 block, size_t shared = 0,
                                         cudaStream_t = 0);
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0,
                                                cudaStream_t = 0);
template <class Kernel>
cudaError_t cudaLaunchKernel(Kernel*, dim3 grid, dim3 block, void** arguments, size_t shared = 0,
                             cudaStream_t = 0);
template <class Kernel>
cudaError_t cudaLaunchCooperativeKernel(Kernel*, dim3 grid, dim3 block, void** arguments,
                                        size_t shared = 0, cudaStream_t = 0);
template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel*, cudaFuncAttribute, int value);
template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes*, Kernel*);
template <class Kernel>
cudaError_t cudaFuncSetCacheConfig(Kernel*, cudaFuncCache);
template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel, int block,
                                                          size_t shared);
template <class Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* grid, int* block, Kernel, size_t shared = 0,
                                               int limit = 0);

cudaError_t cudaGetLastError();
cudaError_t cudaPeekAtLastError();
const char* cudaGetErrorName(cudaError_t);
const char* cudaGetErrorString(cudaError_t);

cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDevice(int* device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp*, int device);
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr, int device);
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache);
cudaError_t cudaDeviceSetLimit(cudaLimit, size_t value);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaThreadSynchronize();
cudaError_t cudaDeviceReset();
cudaError_t cudaDriverGetVersion(int* version);
cudaError_t cudaRuntimeGetVersion(int* version);

template <class _Tp>
cudaError_t cudaMalloc(_Tp**, size_t bytes);
template <class _Tp>
cudaError_t cudaMallocAsync(_Tp**, size_t bytes, cudaStream_t);
template <class _Tp>
cudaError_t cudaMallocHost(_Tp**, size_t bytes, unsigned flags = 0);
template <class _Tp>
cudaError_t cudaMallocManaged(_Tp**, size_t bytes, unsigned flags = 0);
template <class _Tp>
cudaError_t cudaMallocPitch(_Tp**, size_t* pitch, size_t width, size_t height);
template <class _Tp>
cudaError_t cudaHostAlloc(_Tp**, size_t bytes, unsigned flags);
template <class _Tp>
cudaError_t cudaHostGetDevicePointer(_Tp**, void* host, unsigned flags);
cudaError_t cudaHostRegister(void*, size_t bytes, unsigned flags);
cudaError_t cudaHostUnregister(void*);
cudaError_t cudaFree(void*);
cudaError_t cudaFreeAsync(void*, cudaStream_t);
cudaError_t cudaFreeHost(void*);
cudaError_t cudaMemGetInfo(size_t* free, size_t* total);
cudaError_t cudaMemPrefetchAsync(const void*, size_t bytes, int device, cudaStream_t = 0);
cudaError_t cudaMemset(void*, int value, size_t bytes);
cudaError_t cudaMemsetAsync(void*, int value, size_t bytes, cudaStream_t = 0);
cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind);
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind,
                            cudaStream_t = 0);
cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind);

template <class _Tp>
cudaError_t cudaGetSymbolAddress(void**, const _Tp& symbol);
template <class _Tp>
cudaError_t cudaMemcpyToSymbol(const _Tp& symbol, const void* from, size_t bytes, size_t offset = 0,
                               cudaMemcpyKind = cudaMemcpyDefault);
template <class _Tp>
cudaError_t cudaMemcpyToSymbolAsync(const _Tp& symbol, const void* from, size_t bytes,
                                    size_t offset = 0, cudaMemcpyKind = cudaMemcpyDefault,
                                    cudaStream_t = 0);
template <class _Tp>
cudaError_t cudaMemcpyFromSymbol(void* to, const _Tp& symbol, size_t bytes, size_t offset = 0,
                                 cudaMemcpyKind = cudaMemcpyDefault);

cudaError_t cudaEventCreate(cudaEvent_t*, unsigned flags = 0);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t*, unsigned flags);
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t = 0);
cudaError_t cudaEventQuery(cudaEvent_t);
cudaError_t cudaEventSynchronize(cudaEvent_t);
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end);
cudaError_t cudaEventDestroy(cudaEvent_t);

cudaError_t cudaStreamCreate(cudaStream_t*);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t*, unsigned flags);
cudaError_t cudaStreamQuery(cudaStream_t);
cudaError_t cudaStreamSynchronize(cudaStream_t);
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned flags = 0);
cudaError_t cudaStreamDestroy(cudaStream_t);

cudaError_t cudaStreamBeginCapture(cudaStream_t, cudaStreamCaptureMode);
cudaError_t cudaStreamEndCapture(cudaStream_t, cudaGraph_t*);
cudaError_t cudaGraphInstantiate(cudaGraphExec_t*, cudaGraph_t, ...);
cudaError_t cudaGraphLaunch(cudaGraphExec_t, cudaStream_t);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t);
cudaError_t cudaGraphDestroy(cudaGraph_t);
