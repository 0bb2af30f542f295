#pragma once

#include <functional>
#include <optional>

#include "runner/batch.hpp"
#include "runner/device.hpp"

// What the machine itself can state, for workers of any API.
namespace toofast {

/// All last-level caches of the cores that we may use, together.
std::optional<Limit> host_cache();

using ClockGauge = std::function<std::optional<ClockRate>()>;
/// Reads this GPU's clock rate from NVML. Empty without NVML.
ClockGauge nvidia_clock_gauge(const DeviceUuid& uuid);

}  // namespace toofast
