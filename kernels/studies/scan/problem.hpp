#pragma once

#include <algorithm>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

namespace toofast::studies {

/// Values in 0..3, as in the manifest.
inline std::vector<int> random_input(size_t n) {
  std::mt19937 engine;
  std::vector<int> input(n);
  for (int& value : input) value = int(engine() % 4);
  return input;
}

inline void require_scan_of(std::vector<int> input, const std::vector<int>& sums) {
  std::exclusive_scan(input.begin(), input.end(), input.begin(), 0);
  if (input != sums) throw std::runtime_error("the scan is wrong");
}

inline void require_compaction_of(std::vector<int> input, const std::vector<int>& kept) {
  std::erase(input, 0);
  if (input != kept) throw std::runtime_error("the compaction is wrong");
}

}  // namespace toofast::studies
