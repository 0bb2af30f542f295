#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace toofast {

/// The untouched kernel's time on a device, by its events.
struct Timing {
  std::vector<double> samples;  ///< seconds, after the warm-up
  double median = 0;
};

/// The launch did not come to a good end on the device.
struct DeviceFailure {
  enum class Kind : uint8_t { Timeout, Crash, FailedLaunch };
  Kind kind = Kind::FailedLaunch;
  std::string detail;  ///< "CL_INVALID_WORK_GROUP_SIZE: ...", "SIGSEGV"
};

}  // namespace toofast
