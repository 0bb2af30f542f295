#include "tests/rules/invented.hpp"

namespace toofast {
namespace {

Interval around(double median, double spread = 0.01) {
  return {median * (1 - spread), median * (1 + spread)};
}

Invented timed(double seconds, uint64_t bytes = 8 * kMB) {
  Invented kernel = copy_of(bytes / 2).claim(bytes, seconds);
  kernel.evidence.limits.bytes_per_second->value = 1e15;
  kernel.evidence.timing = Timing{
      .median = seconds, .interval = around(seconds), .empty_launch = Estimate{.median = 3e-6}};
  return kernel;
}

TEST(LaunchBound, IsAnErrorWhereTheMeasuredOverheadIsMostOfTheTime) {
  EXPECT_THAT(timed(7e-6).findings(), IsEmpty());
  Invented kernel = timed(5e-6);
  EXPECT_THAT(kernel.findings(), ElementsAre("error launch-bound"));
  kernel.evidence.claim = {.seconds = 5e-6};
  EXPECT_THAT(kernel.findings(), ElementsAre("note launch-bound"));
}

TEST(LaunchBound, IsAWarningWhereTheOverheadIsUnmeasuredOrAStall) {
  Invented reported = timed(9e-6);
  reported.evidence.timing = Missing{"check"};
  EXPECT_THAT(reported.findings(), ElementsAre("warning launch-bound"));
  Invented stalled = timed(4e-3);
  stalled.evidence.timing->empty_launch->median = 3e-3;
  EXPECT_THAT(stalled.findings(), ElementsAre("warning launch-bound"));
}

TEST(NoisyTiming, NeedsAWideInterval) {
  Invented kernel = timed(1e-3);
  kernel.evidence.timing->settled = false;
  EXPECT_THAT(kernel.findings(), IsEmpty());
  kernel.evidence.timing->interval = around(1e-3, 0.1);
  EXPECT_THAT(kernel.findings(), ElementsAre("warning noisy-timing"));
}

TEST(TimerMismatch, AllowsForTheHostsDelay) {
  const auto findings = [](double device, double host) {
    Invented kernel = timed(1e-3);
    kernel.evidence.timing->clocks = Clocks{device, host};
    return kernel.findings();
  };
  EXPECT_THAT(findings(1e-4, 5e-4), IsEmpty());
  EXPECT_THAT(findings(1e-3, 40e-3), ElementsAre("warning timer-mismatch"));
  EXPECT_THAT(findings(2e-3, 1e-3), ElementsAre("warning timer-mismatch"));
}

TEST(Throttled, IsAWarning) {
  Invented kernel = timed(1e-3);
  kernel.evidence.timing->throttling = Throttling{.samples = 3, .cause = "the power limit"};
  EXPECT_THAT(kernel.findings(), ElementsAre("warning throttled"));
}

TEST(TransferDominated, WhereTheCopiesOutlastTheKernel) {
  Invented kernel = timed(1e-3);
  kernel.evidence.claim = {.seconds = 1e-3};
  kernel.evidence.timing->transfers = {kMB, 0.4e-3, kMB, 0.4e-3};
  EXPECT_THAT(kernel.findings(), IsEmpty());
  kernel.evidence.timing->transfers = {kMB, 4e-3, kMB, 4e-3};
  EXPECT_THAT(kernel.findings(), ElementsAre("note transfer-dominated"));
}

TEST(TransferDominated, SparesATestOfMemoryThatHasNoRivalOnTheHost) {
  Invented kernel = timed(1e-3);
  kernel.evidence.timing->transfers = {kMB, 4e-3, kMB, 4e-3};
  EXPECT_THAT(kernel.findings(), IsEmpty());
  Invented watched = kernel;
  watched.evidence.stopwatch.emplace();
  EXPECT_THAT(watched.findings(), ElementsAre("note transfer-dominated"));
  kernel.evidence.baselines.push_back({"loop", 2e-3});
  EXPECT_THAT(kernel.findings(), ElementsAre("note transfer-dominated"));
}

TEST(CacheResident, NearTheCacheIsAnErrorOnlyForAClearGain) {
  const auto verdict = [](double cold, double spread, bool is_cpu) {
    Invented kernel = timed(1e-3, 2 * kMB);
    kernel.evidence.limits.is_cpu = is_cpu;
    kernel.evidence.timing->cold = Estimate{cold, around(cold, spread)};
    return kernel.verdict();
  };
  EXPECT_EQ(verdict(1.3e-3, 0.01, false), Verdict::Misleading);
  EXPECT_EQ(verdict(1.1e-3, 0.01, false), Verdict::Plausible);
  EXPECT_EQ(verdict(1.3e-3, 0.01, true), Verdict::Plausible);
  EXPECT_EQ(verdict(3e-3, 0.2, true), Verdict::Plausible);
}

TEST(Sweep, PointsOutTheCacheAndAFlatTime) {
  std::vector<Result> results{timed(20e-6, kMB / 4).result(), timed(21e-6, kMB).result(),
                              timed(200e-6, 4 * kMB).result()};
  for (size_t i = 0; i < results.size(); i++) {
    results[i].sweep = SweepPoint{.values = {{"n", std::to_string(i)}}};
  }
  annotate_sweep(results);
  EXPECT_THAT(results[0].sweep->remarks, IsEmpty());
  EXPECT_THAT(results[1].sweep->remarks, ElementsAre("the time stays flat for 4 times the work"));
  EXPECT_THAT(results[2].sweep->remarks, ElementsAre(HasSubstr("leaves the")));
}

}  // namespace
}  // namespace toofast
