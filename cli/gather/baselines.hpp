#pragma once

#include <string>

#include "model/baseline.hpp"
#include "model/benchmark.hpp"

namespace toofast {

/// Runs the host program, and reads the time that it prints. A failure is the time's `Missing`.
/// `device` is the benchmark's, for a baseline that is a library on the same one.
Baseline time_baseline(const BaselineSetting& setting, const std::string& device,
                       double timeout_seconds);

}  // namespace toofast
