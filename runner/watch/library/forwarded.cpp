// Calls that we do not record, but in which a driver may read the clock or look up functions.
// OpenCL passes only integers and pointers, so one signature forwards them all.

#include <cstdint>

#include "runner/watch/library/loader.hpp"

namespace toofast::spy {

using Word = uintptr_t;
using AnyCall = Word (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

// clang-format off
#define FORWARD(name)                                                                             \
  EXPORTED std::remove_pointer_t<AnyCall> forward_##name __asm__(#name);                          \
  Word forward_##name(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i,     \
                      Word j, Word k, Word l) {                                                   \
    const InsideCall inside;                                                                      \
    return ORIGINAL(opencl_function, AnyCall, name)(a, b, c, d, e, f, g, h, i, j, k, l);          \
  }

FORWARD(clGetPlatformIDs)
FORWARD(clGetPlatformInfo)
FORWARD(clGetDeviceIDs)
FORWARD(clGetDeviceInfo)
FORWARD(clGetExtensionFunctionAddress)
FORWARD(clGetExtensionFunctionAddressForPlatform)
FORWARD(clCreateContext)
FORWARD(clCreateContextFromType)
FORWARD(clReleaseContext)
FORWARD(clReleaseProgram)
FORWARD(clReleaseKernel)
FORWARD(clGetKernelWorkGroupInfo)
FORWARD(clFlush)
FORWARD(clGetEventInfo)
FORWARD(clReleaseEvent)
FORWARD(clCreateUserEvent)
FORWARD(clSetUserEventStatus)
FORWARD(clSetEventCallback)
FORWARD(clCreateImage)
FORWARD(clSVMAlloc)
FORWARD(clSVMFree)
FORWARD(clEnqueueMarker)
FORWARD(clEnqueueMarkerWithWaitList)
FORWARD(clEnqueueBarrier)
FORWARD(clEnqueueBarrierWithWaitList)
FORWARD(clEnqueueWaitForEvents)
FORWARD(clEnqueueUnmapMemObject)
FORWARD(clEnqueueMigrateMemObjects)
FORWARD(clEnqueueNativeKernel)
FORWARD(clEnqueueReadImage)
FORWARD(clEnqueueWriteImage)
FORWARD(clEnqueueCopyImage)
FORWARD(clEnqueueFillImage)
FORWARD(clEnqueueMapImage)
FORWARD(clEnqueueCopyBufferToImage)
FORWARD(clEnqueueSVMFree)
FORWARD(clEnqueueSVMMap)
FORWARD(clEnqueueSVMUnmap)
FORWARD(clEnqueueSVMMemcpy)
FORWARD(clEnqueueSVMMemFill)
FORWARD(clEnqueueSVMMigrateMem)
FORWARD(clEnqueueAcquireGLObjects)
FORWARD(clEnqueueReleaseGLObjects)
// clang-format on

}  // namespace toofast::spy
