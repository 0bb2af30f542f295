#pragma once

#include "runner/device.hpp"

namespace toofast {

/// Times the plan that the session has loaded, and spoils its buffers. It throws as `Session` does.
Timing measure_plan(Session& session, const DeviceInfo& device, const Plan& plan,
                    double timeout_seconds, const TimingExtras& extras);

}  // namespace toofast
