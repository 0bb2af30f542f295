#pragma once

#include <cstdint>

#include "model/benchmark.hpp"
#include "model/result.hpp"

namespace toofast {

enum class Mode : uint8_t {
  Check,  ///< the time and the limits are as stated
  Run,    ///< they are a local device's
};

/// Gathers the evidence and judges it, in a child process: a crash on the way is missing evidence.
/// `threads` is as in `TraceOptions`. Throws `InputError` and `DriverError`.
Result examine(const Benchmark& benchmark, Mode mode, unsigned threads);

}  // namespace toofast
