#pragma once

#include <span>

#include "analyzer/tracer/memory.hpp"
#include "analyzer/tracer/tally.hpp"
#include "model/trace.hpp"

// From tallies to the `Trace` that the rules read.
namespace toofast {

/// All that the raw copy tells, while `memory` still holds its results.
Trace summarize_raw(const Plan& plan, const Memory& memory, const Tally& raw);

/// Adds executed and distinct bytes, and the reasons for what the optimizer removed.
void add_optimized(Trace& trace, const Tally& optimized, std::span<const HostKernel> kernels);

}  // namespace toofast
