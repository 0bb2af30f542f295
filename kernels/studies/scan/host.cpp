// Scan and compaction on one core.

#include "kernels/studies/baseline.hpp"
#include "kernels/studies/scan/problem.hpp"

namespace toofast::studies {
namespace {

double scan(size_t n) {
  const std::vector<int> input = random_input(n);
  std::vector<int> sums(n);
  const double seconds = median_seconds([&] {
    int sum = 0;
    auto out = sums.begin();
    for (const int value : input) {
      *out++ = sum;
      sum += value;
    }
  });
  require_scan_of(input, sums);
  return seconds;
}

double compact(size_t n) {
  const std::vector<int> input = random_input(n);
  std::vector<int> kept(n);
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
  require_compaction_of(input, kept);
  return seconds;
}

}  // namespace
}  // namespace toofast::studies

int main(int argc, char** argv) {
  using namespace toofast::studies;
  return run_baseline(argc, argv, {{"scan", scan}, {"compact", compact}});
}
