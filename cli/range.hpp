#pragma once

#include <cstdint>

#include "model/benchmark.hpp"
#include "model/plan.hpp"

namespace toofast {

/// The largest work-group that a device takes. The defaults suit every current GPU.
struct GroupLimits {
  uint64_t items = 1024;
  Size3 extent{1024, 1024, 64};
};

/// The launch's size. Where no local size is given or required, one within `limits` is chosen.
/// Throws `InputError`.
Range plan_range(const LaunchSettings& launch, const Signature& kernel, const GroupLimits& limits);

}  // namespace toofast
