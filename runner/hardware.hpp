#pragma once

#include <array>
#include <functional>
#include <optional>

#include "runner/batch.hpp"
#include "runner/device.hpp"

// What the machine itself can state, for workers of any API.
namespace toofast {

using DeviceUuid = std::array<unsigned char, 16>;

/// All last-level caches of the cores that we may use, together.
std::optional<Limit> host_cache();

/// Sets the limits that libcuda states for this GPU. Without libcuda, nothing changes.
void add_cuda_limits(const DeviceUuid& uuid, DeviceInfo& device);

using ClockGauge = std::function<std::optional<ClockRate>()>;
/// Reads this GPU's clock rate from NVML. Empty without NVML.
ClockGauge nvidia_clock_gauge(const DeviceUuid& uuid);

}  // namespace toofast
