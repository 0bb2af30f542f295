#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "analyzer/tracer/executor.hpp"

namespace toofast {

struct RunLimits {
  unsigned threads = 1;
  double seconds = 0;
  std::function<void(double)> progress;
};

/// One execution of one launch.
struct LaunchRun {
  enum class End : uint8_t {
    Complete,
    Doubt,  ///< to be run again under exact scrutiny
    Hang,
    TooSlow,
  };
  End end = End::Complete;
  double projected_seconds = 0;  ///< where too slow; infinite if not one group ended
  std::unique_ptr<Inspector> inspector;
  std::deque<Executor> executors;
};

/// Spreads the groups over threads, and stops them as soon as it is clear that time will run out.
LaunchRun run_launch(const BoundLaunch& launch, const RunLimits& limits);

}  // namespace toofast
