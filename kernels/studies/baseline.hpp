#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string_view>

namespace toofast::studies {

/// Does its work on that many elements and returns the seconds that it took. It throws if its
/// answer is wrong.
using Job = double (*)(size_t);

/// The median time of `work`, after a first call that warms it up.
double median_seconds(const std::function<void()>& work);

/// The `main` of a baseline: `PROGRAM JOB N` prints that job's time.
int run_baseline(int argc, char** argv, const std::map<std::string_view, Job>& jobs);

}  // namespace toofast::studies
