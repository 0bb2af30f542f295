#pragma once

// Every driver has OpenCL 1.2, and we need no more.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <string>

namespace toofast::opencl {

/// "CL_OUT_OF_RESOURCES"
std::string error_name(cl_int code);
/// The name, and what it means when a launch returns it.
std::string explain_launch_error(cl_int code);

}  // namespace toofast::opencl
