#pragma once

#include <functional>
#include <vector>

#include "model/timing.hpp"

// How many samples to take, and which to keep. It knows no device and no clock.
namespace toofast {

struct Batch {
  std::vector<double> samples;  ///< seconds, by the device's events
  double wall_seconds = 0;      ///< what it cost us to take them
};

/// Takes this many samples, back to back.
using Sampler = std::function<Batch(unsigned count)>;

/// Warms up, then samples for a fixed time. The kernel has run once, in `first_seconds`.
Timing take_samples(const Sampler& sampler, double first_seconds);

}  // namespace toofast
