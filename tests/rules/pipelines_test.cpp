#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "tests/rules/arrays.hpp"

namespace toofast {
namespace {

Invented three_launches() {
  Invented kernel = copy_of(10 * kMB);
  kernel.evidence.plan->steps = {"fill", "scan"};
  kernel.evidence.plan->launches = {{.step = 0}, {.step = 1}, {.step = 1}};
  kernel.evidence.trace->steps = {{.traffic = {.executed = 4}}, {.traffic = {.executed = 8}}};
  return kernel;
}

Finding finding_for(const ComparisonRequest& request) {
  Invented kernel = copy_of(10 * kMB);
  kernel.evidence.comparisons = {compare_arrays(request)};
  return kernel.result().findings.at(0);
}

TEST(Pipeline, EachStepHasItsLaunchesCountsAndTime) {
  Invented kernel = three_launches();
  kernel.evidence.timing = Timing{.median = 7, .launch_medians = {1, 2, 4}};
  const StepResult scan = kernel.result().steps.at(1);
  EXPECT_EQ(scan.launches, 2);
  EXPECT_EQ(scan.traffic.value().executed, 8);
  EXPECT_EQ(scan.seconds, 6);
}

TEST(Pipeline, AFaultNamesItsStepAndLaunch) {
  Invented kernel = three_launches();
  kernel.evidence.trace->faults.push_back({.launch = 2});
  EXPECT_THAT(kernel.result().findings.at(0).notes,
              ElementsAre("in launch 2 of 2 of the step `scan`"));
}

TEST(Pipeline, AShortTimeIsSharedAmongTheLaunches) {
  Invented kernel = three_launches();
  kernel.evidence.limits.bytes_per_second->value = 1e15;
  EXPECT_THAT(kernel.claim(20 * kMB, 24e-6).findings(), ElementsAre("warning launch-bound"));
  EXPECT_THAT(kernel.claim(20 * kMB, 36e-6).findings(), IsEmpty());
}

TEST(Prefix, WhatFollowsItIsIgnoredButItsLengthIsNot) {
  ComparisonRequest request = request_for({1, 2, 3, 9}, {1, 2, 3, 4});
  request.prefix = {3, 3};
  EXPECT_FALSE(compare_arrays(request).wrong);
  request.prefix = {99, 99};
  EXPECT_TRUE(compare_arrays(request).wrong);
  request.prefix = {0, 3};
  EXPECT_EQ(finding_for(request).message, "`out` has a length of 0, where `reference` gives 3");
}

RC_GTEST_PROP(AnyOrder, PassesAShuffleAndCountsOneWrongElementOnce, (std::vector<int8_t> values)) {
  std::vector<int> right(values.begin(), values.end());
  right.push_back(0);
  std::vector<int> actual = right;
  std::ranges::shuffle(actual, std::mt19937(*rc::gen::arbitrary<unsigned>()));
  const auto compare = [&] {
    return compare_arrays({.actual = {array_of(actual, Scalar::I32)},
                           .expected = {array_of(right, Scalar::I32)},
                           .any_order = true});
  };
  RC_ASSERT(!compare().wrong);
  actual[0]++;
  RC_ASSERT(compare().wrong.value().count == 1U);
}

TEST(AnyOrder, NamesTheMissingValue) {
  ComparisonRequest request = request_for({NAN, 9, 3, 2}, {1, 2, 3, NAN});
  request.any_order = true;
  EXPECT_THAT(
      finding_for(request).notes,
      ElementsAre("in any order, nothing matches the 1 expected at [0]; left over instead is 9"));
}

TEST(AnyOrder, KeepsElementsWholeThoughRoundingSortsThemDifferently) {
  const auto passes = [](const std::vector<float>& actual) {
    ComparisonRequest request = request_for(actual, {1, 5, 1.0000001F, 7, 3, 9});
    request.any_order = true;
    request.actual.contents.element =
        request.expected.contents.element = {"float2", 8, {{Scalar::F32, 0}, {Scalar::F32, 4}}};
    return !compare_arrays(request).wrong;
  };
  EXPECT_TRUE(passes({3, 9, 1, 7, 1.0000001F, 5}));
  EXPECT_FALSE(passes({3, 7, 1, 9, 1.0000001F, 5}));
}

TEST(Allowances, OneThatMatchesNothingIsReportedUnlessItsRuleDidNotRun) {
  Invented kernel = copy_of(10 * kMB);
  kernel.evidence.allowances = {{"noisy-timing"}, {"regression"}};
  EXPECT_THAT(kernel.findings(), IsEmpty());
  kernel.evidence.allowances = {{"dead-load", 4}};
  EXPECT_EQ(kernel.result().findings.at(0).message,
            "the allowance for `dead-load` on line 4 matches nothing");
  EXPECT_EQ(kernel.verdict(), Verdict::Plausible);
}

TEST(Allowances, OneThatAnotherRunMayNeedIsNoWarning) {
  Invented kernel = copy_of(10 * kMB).claim(20 * kMB);
  kernel.evidence.timing = Timing{.median = 1};
  kernel.evidence.allowances = {{"launch-bound"}, {"cache-resident"}};
  EXPECT_THAT(kernel.findings(), ElementsAre("note unused-allowance"));
  kernel.evidence.allowances = {{"data-race"}};
  EXPECT_THAT(kernel.findings(), ElementsAre("warning unused-allowance"));
  kernel.evidence.trace->sampled_share = 0.5;
  EXPECT_THAT(kernel.findings(), IsEmpty());
}

TEST(Allowances, OnePointOfASweepIsUseEnough) {
  std::vector<Result> results;
  for (const uint64_t bytes : {kMB / 4, 10 * kMB}) {
    Invented kernel = copy_of(bytes).claim(2 * bytes);
    kernel.evidence.allowances = {{"cache-resident"}};
    results.push_back(kernel.result());
    results.back().sweep = SweepPoint{.values = {{"n", std::to_string(bytes)}}};
  }
  annotate_sweep(results);
  EXPECT_THAT(results[1].findings, IsEmpty());
}

}  // namespace
}  // namespace toofast
