#include "runner/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace toofast {
namespace {

/// Of missing the median on one side, for 95% confidence in all.
constexpr double kTailProbability = 0.025;

/// The rank, from 1, of the interval's lower end; 0 where even the extremes are not sure enough.
/// Each sample falls below the true median as a coin falls heads, so the count is binomial.
size_t lower_rank(size_t count) {
  double log_probability = -std::numbers::ln2 * count;
  size_t rank = 0;
  for (double tail = 0; (tail += std::exp(log_probability)) <= kTailProbability; ++rank) {
    log_probability += std::log(static_cast<double>(count - rank) / (rank + 1));
  }
  return rank;
}

}  // namespace

Estimate estimate_median(std::vector<double> samples) {
  std::ranges::sort(samples);
  const size_t count = samples.size();
  Estimate estimate{.median = (samples.at((count - 1) / 2) + samples[count / 2]) / 2,
                    .count = count};
  if (const size_t rank = lower_rank(count); rank > 0) {
    estimate.interval = Interval{samples[rank - 1], samples[count - rank]};
  }
  return estimate;
}

bool is_within(const Estimate& estimate, double share) {
  return estimate.interval && estimate.interval->low >= (1 - share) * estimate.median &&
         estimate.interval->high <= (1 + share) * estimate.median;
}

}  // namespace toofast
