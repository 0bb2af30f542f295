#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "runner/opencl/api.hpp"

namespace toofast::opencl {
namespace {

struct KnownError {
  cl_int code;
  const char* name;
  const char* for_a_launch;
};

#define TOOFAST_ERROR(code, meaning) \
  KnownError { code, #code, meaning }
constexpr std::array kKnownErrors{
    TOOFAST_ERROR(CL_DEVICE_NOT_AVAILABLE, "another process holds the device"),
    TOOFAST_ERROR(CL_COMPILER_NOT_AVAILABLE, "the driver has no compiler"),
    TOOFAST_ERROR(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the buffers do not fit in the free memory"),
    TOOFAST_ERROR(CL_OUT_OF_RESOURCES,
                  "the kernel needs more registers, local or constant memory than the device has, "
                  "or it touched memory that is not its own"),
    TOOFAST_ERROR(CL_OUT_OF_HOST_MEMORY, "the driver ran out of the host's memory"),
    TOOFAST_ERROR(CL_PROFILING_INFO_NOT_AVAILABLE, "the driver did not time the launch"),
    TOOFAST_ERROR(CL_BUILD_PROGRAM_FAILURE, "the driver cannot compile the kernel for this launch"),
    TOOFAST_ERROR(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "the kernel was aborted"),
    TOOFAST_ERROR(CL_INVALID_VALUE, "the driver rejects a size or an argument"),
    TOOFAST_ERROR(CL_INVALID_DEVICE, "the device is gone"),
    TOOFAST_ERROR(CL_INVALID_COMMAND_QUEUE, "the kernel faulted, and the driver closed its queue"),
    TOOFAST_ERROR(CL_INVALID_MEM_OBJECT, "a parameter needs another kind of memory"),
    TOOFAST_ERROR(CL_INVALID_BUILD_OPTIONS, "the driver rejects a build option"),
    TOOFAST_ERROR(CL_INVALID_PROGRAM_EXECUTABLE, "the kernel is not built for this device"),
    TOOFAST_ERROR(CL_INVALID_KERNEL_NAME, "the driver's compiler does not see this kernel"),
    TOOFAST_ERROR(CL_INVALID_ARG_INDEX, "the driver's compiler sees fewer parameters"),
    TOOFAST_ERROR(CL_INVALID_ARG_VALUE, "the driver rejects an argument"),
    TOOFAST_ERROR(CL_INVALID_ARG_SIZE, "an argument has another size on the device"),
    TOOFAST_ERROR(CL_INVALID_KERNEL_ARGS, "the driver's compiler sees more parameters"),
    TOOFAST_ERROR(CL_INVALID_WORK_DIMENSION, "the device has fewer dimensions"),
    TOOFAST_ERROR(
        CL_INVALID_WORK_GROUP_SIZE,
        "the work-group is too large for this kernel, or is not the size that it requires"),
    TOOFAST_ERROR(CL_INVALID_WORK_ITEM_SIZE, "the work-group is too large in one dimension"),
    TOOFAST_ERROR(CL_INVALID_OPERATION, "the device cannot do this"),
    TOOFAST_ERROR(CL_INVALID_BUFFER_SIZE, "a buffer is larger than the device allows"),
    TOOFAST_ERROR(CL_INVALID_GLOBAL_WORK_SIZE, "the launch is larger than the device allows"),
};
#undef TOOFAST_ERROR

const KnownError* find_error(cl_int code) {
  const auto* error = std::ranges::find(kKnownErrors, code, &KnownError::code);
  return error == kKnownErrors.end() ? nullptr : error;
}

}  // namespace

std::string error_name(cl_int code) {
  const KnownError* error = find_error(code);
  return error != nullptr ? error->name : fmt::format("OpenCL error {}", code);
}

std::string explain_launch_error(cl_int code) {
  const KnownError* error = find_error(code);
  return fmt::format("{}: {}", error_name(code),
                     error != nullptr ? error->for_a_launch : "the driver aborted the kernel");
}

}  // namespace toofast::opencl
