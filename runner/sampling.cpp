#include "runner/sampling.hpp"

#include <algorithm>

namespace toofast {
namespace {

/// An idle GPU takes some tens of milliseconds to raise its clocks.
constexpr double kWarmUpSeconds = 0.05;
/// Long enough to span several of the scheduler's time slices, short enough not to be waited for.
constexpr double kSamplingSeconds = 0.2;
/// The median of five survives two disturbed samples.
constexpr size_t kFewestSamples = 5;
/// A slow kernel gets fewer, once this much time is spent: it also has less noise.
constexpr double kSlowSamplingSeconds = 1;
/// More would not move the median.
constexpr size_t kMostSamples = 1000;

/// Samples until `seconds` are spent, in batches that double so that the queue is seldom idle.
void sample_for(const Sampler& sampler, double seconds, size_t most, Batch& taken) {
  while (taken.wall_seconds < seconds && taken.samples.size() < most) {
    const double count = taken.samples.size();
    const double affordable = count * (seconds / taken.wall_seconds - 1);
    const Batch batch =
        sampler(count == 0 ? 1 : std::max(1.0, std::min({count, affordable, most - count})));
    taken.samples.insert(taken.samples.end(), batch.samples.begin(), batch.samples.end());
    taken.wall_seconds += batch.wall_seconds;
  }
}

double median_sample(std::vector<double> samples) {
  std::ranges::sort(samples);
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

}  // namespace

Timing take_samples(const Sampler& sampler, double first_seconds) {
  Batch warm_up;
  sample_for(sampler, kWarmUpSeconds - first_seconds, kMostSamples, warm_up);
  Batch kept;
  sample_for(sampler, kSamplingSeconds, kMostSamples, kept);
  sample_for(sampler, kSlowSamplingSeconds, kFewestSamples, kept);
  return {.samples = kept.samples, .median = median_sample(kept.samples)};
}

}  // namespace toofast
