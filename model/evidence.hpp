#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/baseline.hpp"
#include "model/claim.hpp"
#include "model/comparison.hpp"
#include "model/finding.hpp"
#include "model/known.hpp"
#include "model/limits.hpp"
#include "model/machine_code.hpp"
#include "model/plan.hpp"
#include "model/timing.hpp"
#include "model/trace.hpp"

namespace toofast {

/// All that is known of one benchmark. Commands differ only in how they gather it.
struct Evidence {
  std::string name;
  Claim claim;
  Limits limits;
  std::optional<Plan> plan;  ///< empty where a figure comes without a kernel
  Known<Trace> trace = Missing{"no kernel was given"};
  Known<Timing> timing = Missing{"no device ran the kernel"};
  std::optional<DeviceFailure> failure;
  std::vector<Comparison> comparisons;  ///< those on the benchmark's own inputs first
  std::vector<ConstantByFill> constant_by_fill;
  /// Checks that could not run. One that was asked for is `needed`: {"output", "why", true}.
  std::vector<Skipped> skipped;
  std::vector<Allowance> allowances;
  std::vector<Confirmation> confirmations;  ///< where the driver shows its code
  std::vector<LineCode> machine_code;       ///< of every line, where it was asked for
  std::vector<Baseline> baselines;
};

}  // namespace toofast
