#pragma once

#include <optional>

#include "runner/device.hpp"

// The bandwidth of a device whose peak nobody states, in bytes a second.
namespace toofast {

/// The best that our own streaming kernels reach. It throws as `Session` does.
double measure_streaming(Session& session, const DeviceInfo& device);

/// Empty where none was saved for this device, driver and machine, or the file is damaged.
std::optional<double> saved_ceiling(const DeviceInfo& device);
/// A cache that cannot be written only costs a measurement next time, so this never fails.
void save_ceiling(const DeviceInfo& device, double bytes_per_second);

}  // namespace toofast
