#pragma once

#include <vector>

#include "runner/device.hpp"
#include "runner/opencl/api.hpp"

namespace toofast::opencl {

/// Those of every platform, in the loader's order. Throws `DriverError` where there is none.
std::vector<cl::Device> all_devices();
DeviceInfo describe(const cl::Device& device, unsigned index);
bool is_pocl(const cl::Device& device);

}  // namespace toofast::opencl
