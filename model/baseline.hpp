#pragma once

#include <string>

#include "model/known.hpp"

namespace toofast {

/// A host program that does a benchmark's job, timed beside it.
struct Baseline {
  std::string name;
  Known<double> seconds = Missing{"it was not run"};
};

}  // namespace toofast
