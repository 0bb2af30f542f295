#include <rapidcheck/gtest.h>

#include "tests/rules/invented.hpp"

namespace toofast {
namespace {

/// Against a catalogue's 1 TFLOP/s of FP32.
Verdict verdict_on_rate(double teraflops, std::optional<Precision> precision,
                        Origin origin = Origin::Catalogue) {
  Evidence evidence{.claim = {.flops_per_second = teraflops * 1e12, .precision = precision}};
  evidence.limits.fp32_per_second = Limit{.value = 1e12, .origin = origin};
  return judge(evidence).verdict;
}

Invented computing(uint64_t claimed, uint64_t requested, uint64_t executed,
                   Precision precision = Precision::Fp32) {
  Invented kernel = copy_of(10 * kMB);
  Trace& trace = *kernel.evidence.trace;
  trace.operations = trace.operations_by_precision[precision] = {requested, executed};
  trace.lines = {{.where = {"k.cl", 7}, .operations = trace.operations}};
  kernel.evidence.claim.flops = claimed;
  return kernel;
}

TEST(ImpossibleFlops, StartsAtThirtyPercentOverTheRating) {
  EXPECT_EQ(verdict_on_rate(1.29, Precision::Fp32), Verdict::Plausible);
  EXPECT_EQ(verdict_on_rate(1.3, Precision::Fp32), Verdict::Impossible);
}

TEST(ImpossibleFlops, CannotTellAboveFp32WhereTensorCoresMayWork) {
  for (const std::optional<Precision> precision :
       {std::optional<Precision>(), {Precision::Fp16}, {Precision::Tensor}}) {
    EXPECT_EQ(verdict_on_rate(1, precision), Verdict::Plausible);
    EXPECT_EQ(verdict_on_rate(5, precision), Verdict::Unknown);
    EXPECT_EQ(verdict_on_rate(5, precision, Origin::User), Verdict::Impossible);
  }
}

TEST(ImpossibleFlops, ShowsTheRatingThatARateOfNoPrecisionPassed) {
  Evidence evidence{.claim = {.flops_per_second = 0.5e12}};
  evidence.limits.fp32_per_second = Limit{.value = 1e12, .origin = Origin::Catalogue};
  EXPECT_EQ(judge(evidence).flop_limit.value_or(Limit{}).value, 1e12);
  evidence.claim.flops_per_second = 5e12;
  EXPECT_FALSE(judge(evidence).flop_limit);
}

TEST(ImpossibleFlops, BoundsFp64FromBothSides) {
  EXPECT_EQ(verdict_on_rate(0.01, Precision::Fp64), Verdict::Plausible);
  EXPECT_EQ(verdict_on_rate(0.5, Precision::Fp64), Verdict::Unknown);
  EXPECT_EQ(verdict_on_rate(1.4, Precision::Fp64), Verdict::Impossible);
}

TEST(ImpossibleFlops, TakesThePrecisionFromTheTrace) {
  const auto verdict = [](Precision precision, double rate) {
    Invented kernel = computing(1000, 1000, 1000, precision);
    kernel.evidence.limits.fp32_per_second->origin = Origin::Catalogue;
    kernel.evidence.claim.flops_per_second = rate;
    return kernel.verdict();
  };
  EXPECT_EQ(verdict(Precision::Fp32, 2e12), Verdict::Impossible);
  EXPECT_EQ(verdict(Precision::Fp16, 2e12), Verdict::Unknown);
  EXPECT_EQ(verdict(Precision::Fp16, 6e12), Verdict::Impossible);
}

TEST(MiscountedFlops, NamesATellingFactor) {
  const Invented kernel = computing(2000, 1000, 1000);
  EXPECT_THAT(kernel.findings(), ElementsAre("error miscounted-flops"));
  EXPECT_THAT(kernel.result().findings.at(0).notes.at(0), HasSubstr("a factor of 2"));
  EXPECT_THAT(computing(1050, 1000, 1000).findings(), ElementsAre("note miscounted-flops"));
}

TEST(MiscountedFlops, CannotTellOfAnIntegerKernel) {
  Invented kernel = computing(1000, 0, 0);
  EXPECT_EQ(kernel.verdict(), Verdict::Misleading);
  for (BufferTrace& buffer : kernel.evidence.trace->buffers) {
    buffer.element = scalar_type(Scalar::I32);
  }
  EXPECT_THAT(kernel.findings(), IsEmpty());
  EXPECT_EQ(kernel.verdict(), Verdict::Unknown);
}

TEST(MiscountedFlops, JudgesAKernelThatOnlyStoresIntegers) {
  Invented kernel = computing(200 * kMB, 100 * kMB, 100 * kMB);
  for (BufferTrace& buffer : kernel.evidence.trace->buffers) {
    buffer.element = scalar_type(Scalar::I32);
  }
  EXPECT_THAT(kernel.findings(), ElementsAre("error miscounted-flops"));
}

TEST(MiscountedFlops, LetsAClaimCountComparisonsOrNot) {
  const auto findings = [](uint64_t claimed) {
    Invented kernel = computing(claimed, 1000, 1000);
    kernel.evidence.trace->debatable_operations = 1000;
    return kernel.findings();
  };
  EXPECT_THAT(findings(1000), IsEmpty());
  EXPECT_THAT(findings(2000), IsEmpty());
  EXPECT_THAT(findings(3000), IsEmpty());
  EXPECT_THAT(findings(4000), ElementsAre("error miscounted-flops"));
}

TEST(RemovedArithmetic, IsAnErrorOnlyIfTheClaimCountsIt) {
  EXPECT_THAT(computing(4000, 4000, 1000).findings(), ElementsAre("error removed-arithmetic:7"));
  EXPECT_THAT(computing(1000, 4000, 1000).findings(), ElementsAre("note removed-arithmetic:7"));
}

RC_GTEST_PROP(FlopClaim, OfTheExecutedOperationsIsNeverAccused, (uint32_t live, uint32_t dead)) {
  Invented kernel = computing(live, uint64_t{live} + dead, live);
  kernel.load("table", 3, 100 * kMB, 100 * kMB, 64);
  kernel.evidence.limits.cache_bytes->value = 1e9;
  RC_ASSERT(kernel.verdict() == Verdict::Plausible);
}

}  // namespace
}  // namespace toofast
