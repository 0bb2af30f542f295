#pragma once

#include "model/source.hpp"
#include "runner/opencl/api.hpp"

namespace toofast::opencl {

/// Throws `InputError`, with the driver's log, where the driver rejects the source.
cl::Program build_program(const cl::Context& context, const cl::Device& device,
                          const Source& source);

/// For NVIDIA's driver, whose binaries are PTX.
std::string build_ptx(const cl::Context& context, const cl::Device& device, Source source);

}  // namespace toofast::opencl
