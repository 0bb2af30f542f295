#include "tests/rules/invented.hpp"

namespace toofast {
namespace {

Invented figure_alone(double bytes_per_second) {
  Invented figure;
  figure.evidence.plan.reset();
  figure.evidence.trace = Missing{"no kernel was given"};
  figure.evidence.claim.bytes_per_second = bytes_per_second;
  return figure;
}

TEST(ImpossibleBandwidth, StartsAtTwoPercentOverARatedPeak) {
  EXPECT_EQ(figure_alone(101.9e9).verdict(), Verdict::Plausible);
  EXPECT_EQ(figure_alone(102e9).verdict(), Verdict::Impossible);
}

TEST(ImpossibleBandwidth, StartsAtHalfOverAMeasuredPeakAndSaysSo) {
  Invented figure = figure_alone(149e9);
  figure.evidence.limits.bytes_per_second->origin = Origin::Measured;
  EXPECT_EQ(figure.verdict(), Verdict::Plausible);
  figure.evidence.claim.bytes_per_second = 151e9;
  EXPECT_THAT(figure.result().findings.at(0).notes, ElementsAre(HasSubstr("measured")));
}

TEST(ImpossibleBandwidth, AMeasuredPeakDoesNotBindDataInTheCache) {
  Invented kernel = copy_of(kMB / 4).claim(kMB / 2, 1e-4);
  kernel.evidence.limits.bytes_per_second->value = 1e9;
  EXPECT_EQ(kernel.verdict(), Verdict::Impossible);
  kernel.evidence.limits.bytes_per_second->origin = Origin::Measured;
  EXPECT_THAT(kernel.findings(), ElementsAre("error cache-resident"));
}

TEST(ImpossibleBandwidth, SaysWhenThePeakIsUnconfirmed) {
  Invented figure = figure_alone(200e9);
  figure.evidence.limits.bytes_per_second->confirmed = false;
  EXPECT_THAT(figure.result().findings.at(0).notes, ElementsAre(HasSubstr("unconfirmed")));
}

TEST(ImpossibleBandwidth, WithoutALimitIsUnknown) {
  Invented figure = figure_alone(1e9);
  figure.evidence.limits = {};
  EXPECT_EQ(figure.verdict(), Verdict::Unknown);
}

TEST(ImpossibleBandwidth, HoldsACacheToFourBytesAFlop) {
  const auto verdict = [](double rate, bool flops_known) {
    Invented figure = figure_alone(rate);
    figure.evidence.claim.measures = Measures::Cache;
    if (!flops_known) figure.evidence.limits.fp32_per_second = Missing{"a CPU"};
    return figure.verdict();
  };
  EXPECT_EQ(verdict(4e12, true), Verdict::Plausible);
  EXPECT_EQ(verdict(4.1e12, true), Verdict::Impossible);
  EXPECT_EQ(verdict(90e9, false), Verdict::Plausible);
  EXPECT_EQ(verdict(200e9, false), Verdict::Unknown);
}

/// 20 MB, of which 19 need 190 us.
Invented copy_in(double seconds) {
  Invented kernel = copy_of(10 * kMB);
  kernel.evidence.claim.seconds = seconds;
  return kernel;
}

TEST(ImpossibleTime, AllowsForWhatTheCacheHolds) {
  EXPECT_THAT(copy_in(190e-6).findings(), IsEmpty());
  EXPECT_THAT(copy_in(180e-6).findings(), ElementsAre("error impossible-time"));
}

TEST(ImpossibleTime, SparesCachedBytesTwiceWhereTheyAreUpdatedInPlace) {
  Invented kernel;
  kernel.read("x", 10 * kMB);
  kernel.write("x", 10 * kMB);
  kernel.evidence.claim.seconds = 180e-6;
  EXPECT_THAT(kernel.findings(), IsEmpty());
}

TEST(ImpossibleTime, IsExcusedByCompressibleInput) {
  Invented kernel = copy_in(20e-6).claim(20 * kMB, 20e-6);
  kernel.evidence.plan->buffers[0].fill.kind = Fill::Kind::Iota;
  EXPECT_THAT(kernel.findings(),
              ElementsAre("error impossible-bandwidth", "error compressible-data"));
}

TEST(ImpossibleTime, IsNotExcusedByOneZeroedCounter) {
  Invented kernel = copy_in(20e-6);
  kernel.read("counter", 4);
  kernel.evidence.plan->buffers.back().fill.kind = Fill::Kind::Constant;
  EXPECT_THAT(kernel.findings(), ElementsAre("error impossible-time"));
}

TEST(ImpossibleTime, NeverRestsOnAnEstimate) {
  Invented kernel = copy_in(20e-6);
  kernel.evidence.trace->sampled_share = 0.5;
  EXPECT_EQ(kernel.verdict(), Verdict::Unknown);
}

TEST(ImpossibleTime, OfOurOwnMeasurementIsANote) {
  Invented kernel = copy_in(20e-6);
  kernel.evidence.timing = Timing{{20e-6}, 20e-6};
  EXPECT_THAT(kernel.findings(), ElementsAre("note impossible-time"));
}

TEST(CacheResident, IsAnErrorInTheCacheAndAWarningNearIt) {
  const auto findings = [](uint64_t bytes) { return copy_of(bytes / 2).claim(bytes).findings(); };
  EXPECT_THAT(findings(kMB), ElementsAre("error cache-resident"));
  EXPECT_THAT(findings(kMB + 64), ElementsAre("warning cache-resident"));
  EXPECT_THAT(findings(4 * kMB), IsEmpty());
}

TEST(CacheResident, IsANoteWithoutAClaimOfMemory) {
  Invented kernel = copy_of(1000);
  EXPECT_THAT(kernel.findings(), ElementsAre("note cache-resident"));
  kernel.claim(2000).evidence.claim.measures = Measures::Cache;
  EXPECT_THAT(kernel.findings(), ElementsAre("note cache-resident"));
}

TEST(CacheResident, CountsLinesAndNotBytes) {
  Invented kernel = copy_of(kMB / 4).claim(kMB / 2);
  kernel.evidence.trace->traffic.working_set = 8 * kMB;
  EXPECT_THAT(kernel.findings(), IsEmpty());
}

TEST(CacheResident, TakesAStatedWorkingSet) {
  Invented figure = figure_alone(50e9);
  figure.evidence.claim.working_set_bytes = kMB;
  EXPECT_EQ(figure.verdict(), Verdict::Misleading);
}

}  // namespace
}  // namespace toofast
