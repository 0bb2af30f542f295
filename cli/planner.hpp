#pragma once

#include <cstdint>
#include <span>

#include "cli/range.hpp"
#include "model/benchmark.hpp"
#include "model/plan.hpp"

namespace toofast {

/// What a plan has to fit in.
struct Room {
  uint64_t buffer_bytes = 0;  ///< for all buffers together
  GroupLimits group;
};

/// Resolves the benchmark's names against the kernels of its source, and checks every size. An
/// opaque parameter gets an empty value. Throws `InputError`.
Plan plan_benchmark(const Benchmark& benchmark, std::span<const Signature> kernels,
                    const Room& room);

}  // namespace toofast
