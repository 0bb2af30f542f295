#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "runner/watch/recording.hpp"

namespace toofast {

/// One thing that a launching thread did. Times are in nanoseconds.
struct ThreadStep {
  enum class Kind : uint8_t { ClockRead, Launch, Wait };
  Kind kind = Kind::ClockRead;
  int64_t time = 0;
  int64_t work = 0;  ///< the thread's CPU time so far
  /// Of a launch: the earliest that it can have ended, and where to count it.
  int64_t end = std::numeric_limits<int64_t>::max();
  ClockEvidence* evidence = nullptr;
};

/// Counts each of a thread's timed launches in its `evidence`.
void weigh_clock_reads(std::span<const ThreadStep> steps);

}  // namespace toofast
