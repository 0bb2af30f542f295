// Each baseline of the scan study defines these two functions, and links to main.cpp.

#pragma once

#include <vector>

namespace toofast::studies {

struct Timed {
  double seconds;
  std::vector<int> output;
};

/// The exclusive prefix sums.
Timed scan(const std::vector<int>& input);

/// The elements that are not zero, in their order.
Timed compact(const std::vector<int>& input);

}  // namespace toofast::studies
