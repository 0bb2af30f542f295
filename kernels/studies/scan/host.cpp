// Scan and compaction on one core.

#include "kernels/studies/baseline.hpp"
#include "kernels/studies/scan/jobs.hpp"

namespace toofast::studies {

Timed scan(const std::vector<int>& input) {
  std::vector<int> sums(input.size());
  const double seconds = median_seconds([&] {
    int sum = 0;
    auto out = sums.begin();
    for (const int value : input) {
      *out++ = sum;
      sum += value;
    }
  });
  return {seconds, sums};
}

Timed compact(const std::vector<int>& input) {
  std::vector<int> kept(input.size());
  size_t count = 0;
  const double seconds = median_seconds([&] {
    // Without a branch: on random input, mispredictions would cost more than all the rest.
    size_t length = 0;
    for (const int value : input) {
      kept[length] = value;
      length += value != 0 ? 1 : 0;
    }
    count = length;
  });
  kept.resize(count);
  return {seconds, kept};
}

}  // namespace toofast::studies
