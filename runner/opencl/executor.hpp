#pragma once

#include "runner/opencl/api.hpp"
#include "runner/worker/backend.hpp"

namespace toofast::opencl {

/// A call that the driver refuses throws `cl::Error`.
std::unique_ptr<Executor> open_executor(const cl::Device& device);

}  // namespace toofast::opencl
