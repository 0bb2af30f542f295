#pragma once

#include <array>
#include <optional>

#include "runner/device.hpp"

// Limits that the machine itself can state, for workers of any API.
namespace toofast {

using DeviceUuid = std::array<unsigned char, 16>;

/// All last-level caches of the cores that we may use, together.
std::optional<Limit> host_cache();

/// Sets the limits that libcuda states for this GPU. Without libcuda, nothing changes.
void add_cuda_limits(const DeviceUuid& uuid, DeviceInfo& device);

}  // namespace toofast
