#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/timing.hpp"

namespace toofast {

/// A GPU's clock rate at one moment.
struct ClockRate {
  unsigned mhz = 0;
  unsigned rated_mhz = 0;
  std::string held_by;  ///< "the power limit"; empty where nothing forces it down
};

/// Launches that were queued together, and waited for together.
struct Batch {
  std::vector<double> seconds;    ///< of each launch by its events, in the order in which they ran
  Clocks clocks;                  ///< from the first one's start to the last one's end
  std::optional<ClockRate> rate;  ///< at the end, where the driver tells
};

}  // namespace toofast
