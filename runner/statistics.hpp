#pragma once

#include <vector>

#include "model/timing.hpp"

namespace toofast {

/// The median of one or more samples, with the interval that their ranks alone give.
Estimate estimate_median(std::vector<double> samples);

/// Whether both ends of the interval lie within this share of the median.
bool is_within(const Estimate& estimate, double share);

}  // namespace toofast
