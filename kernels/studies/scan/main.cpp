// Gives a baseline its input, and checks its answer.

#include <numeric>
#include <random>
#include <stdexcept>

#include "kernels/studies/baseline.hpp"
#include "kernels/studies/scan/jobs.hpp"

namespace toofast::studies {
namespace {

/// Values in 0..3, as in the manifests.
std::vector<int> random_input(size_t n) {
  std::mt19937 engine;
  std::vector<int> input(n);
  for (int& value : input) value = int(engine() % 4);
  return input;
}

double checked_scan(const Counts& counts) {
  std::vector<int> values = random_input(counts[0]);
  const Timed timed = scan(values);
  std::exclusive_scan(values.begin(), values.end(), values.begin(), 0);
  if (timed.output != values) throw std::runtime_error("the scan is wrong");
  return timed.seconds;
}

double checked_compaction(const Counts& counts) {
  std::vector<int> values = random_input(counts[0]);
  const Timed timed = compact(values);
  std::erase(values, 0);
  if (timed.output != values) throw std::runtime_error("the compaction is wrong");
  return timed.seconds;
}

}  // namespace
}  // namespace toofast::studies

int main(int argc, char** argv) {
  using namespace toofast::studies;
  return run_baseline(
      argc, argv,
      {{"scan", {"ELEMENTS"}, checked_scan}, {"compact", {"ELEMENTS"}, checked_compaction}});
}
