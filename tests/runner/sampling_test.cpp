#include "runner/sampling.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

namespace toofast {
namespace {

/// A device whose n-th launch takes `seconds(n)`, and 5 us more on the wall's clock.
struct InventedDevice {
  Timing time() {
    const auto sampler = [this](unsigned count) {
      Batch batch;
      while (batch.samples.size() < count) {
        batch.samples.push_back(seconds(++launches));
        batch.wall_seconds += batch.samples.back() + 5e-6;
      }
      wall_seconds += batch.wall_seconds;
      return batch;
    };
    return take_samples(sampler, seconds(0));
  }

  std::function<double(unsigned)> seconds;
  unsigned launches = 0;
  double wall_seconds = 0;
};

TEST(Sampling, LeavesOutTheWarmUp) {
  const Timing timing = InventedDevice{[](unsigned n) { return n < 10 ? 3e-3 : 1e-3; }}.time();
  EXPECT_EQ(std::ranges::max(timing.samples), 1e-3);
}

TEST(Sampling, TheMedianIgnoresOutliers) {
  EXPECT_EQ(InventedDevice{[](unsigned n) { return n % 4 == 0 ? 0.09 : 0.03; }}.time().median,
            0.03);
}

TEST(Sampling, ASlowKernelRunsOnceMore) {
  InventedDevice device{[](unsigned n) { return n == 0 ? 4.0 : 3.0; }};
  EXPECT_EQ(device.time().median, 3);
  EXPECT_EQ(device.launches, 1);
}

TEST(Sampling, EndsWhereTheDevicesClockStandsStill) {
  EXPECT_EQ(InventedDevice{[](unsigned) { return 0.0; }}.time().samples.size(), 1000);
}

RC_GTEST_PROP(Sampling, IsTimeBoxedAtAnySpeed, ()) {
  const double seconds = std::pow(10, -*rc::gen::inRange(7, 70) / 10.0);
  InventedDevice device{[=](unsigned) { return seconds; }};
  const Timing timing = device.time();
  RC_ASSERT(timing.median == seconds);
  RC_ASSERT(timing.samples.size() >= 5U);
  RC_ASSERT(device.wall_seconds < 0.3 + 5 * seconds);
}

}  // namespace
}  // namespace toofast
