#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace toofast::studies {

using Counts = std::vector<size_t>;

struct Job {
  std::string name;
  std::vector<std::string> counts;  ///< what each means, for the usage
  /// Does the work and returns the seconds that it took. It throws if its answer is wrong.
  double (*run)(const Counts&);
};

/// The median time of `work`, after a first call that warms it up.
double median_seconds(const std::function<void()>& work);

/// The `main` of a baseline: `PROGRAM JOB COUNT...` prints that job's time.
int run_baseline(int argc, char** argv, const std::vector<Job>& jobs);

}  // namespace toofast::studies
