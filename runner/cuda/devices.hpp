#pragma once

#include <vector>

#include "runner/device.hpp"

namespace toofast::cuda {

/// Throws `DriverError`, with the remedy, where there is no driver or no GPU.
std::vector<DeviceInfo> all_devices();

/// For a GPU that another API described: the limits that CUDA states for it, if CUDA is here.
void add_stated_limits(DeviceInfo& device);

}  // namespace toofast::cuda
