#include "tests/rules/invented.hpp"

namespace toofast {
namespace {

std::vector<std::string> findings_of_access(std::optional<int64_t> stride, double sector_use,
                                            uint64_t distinct = 10 * kMB) {
  Invented kernel;
  Site& site = kernel.load("in", 3, 10 * kMB, 10 * kMB, distinct);
  site.stride = stride;
  site.sector_use = sector_use;
  kernel.evidence.trace->buffers[0].loads.working_set = distinct / sector_use;
  kernel.write("out", 10 * kMB);
  return kernel.findings();
}

TEST(StridedAccess, NotesStridesAndGathers) {
  EXPECT_THAT(findings_of_access(8, 0.5), ElementsAre("note strided-access:3"));
  EXPECT_THAT(findings_of_access(std::nullopt, 0.125), ElementsAre("note strided-access:3"));
}

TEST(StridedAccess, SparesReversedMisalignedAndSharedAccesses) {
  EXPECT_THAT(findings_of_access(-4, 1), IsEmpty());
  EXPECT_THAT(findings_of_access(4, 0.5), IsEmpty());
  EXPECT_THAT(findings_of_access(std::nullopt, 0.125, 1000), ElementsAre("note cache-reuse:3"));
}

TEST(ConstantOutput, IsANoteOnTheStore) {
  Invented kernel = copy_of(10 * kMB).claim(20 * kMB);
  kernel.evidence.trace->buffers[1].constant_output = "2.5";
  EXPECT_THAT(kernel.findings(), ElementsAre("note constant-output:2"));
  EXPECT_EQ(kernel.verdict(), Verdict::Plausible);
}

Invented with_fault(Fault::Kind kind) {
  Invented kernel = copy_of(10 * kMB);
  kernel.evidence.trace->faults.push_back(
      {.kind = kind,
       .witness = {Witness::Action::Load, {"k.cl", 7, 1}, {3, 1, 0}},
       .other = Witness{Witness::Action::Store, {"k.cl", 5, 1}, {4, 1, 0}},
       .dimensions = 2,
       .array = "tile",
       .space = Space::Local,
       .index = 4});
  return kernel;
}

TEST(Faults, EachHasItsRuleAndSeverity) {
  using enum Fault::Kind;
  for (const auto& [kind, finding] : std::vector<std::pair<Fault::Kind, std::string>>{
           {OutOfBounds, "error out-of-bounds:7"},
           {Race, "error data-race:7"},
           {SharedVector, "warning data-race:7"},
           {UnfencedRead, "warning data-race:7"},
           {SameValueRace, "note data-race:7"},
           {UninitializedRead, "error uninitialized-read:7"},
           {Divergence, "error barrier-divergence:7"},
           {Hang, "error kernel-timeout:7"}}) {
    EXPECT_THAT(with_fault(kind).findings(), ElementsAre(finding));
    EXPECT_EQ(with_fault(kind).verdict(),
              finding.starts_with("error") ? Verdict::Wrong : Verdict::Plausible);
  }
}

TEST(Faults, WhatFollowsFromAnUndefinedValueIsNoConstantOutput) {
  Invented kernel = with_fault(Fault::Kind::UninitializedRead);
  kernel.evidence.trace->buffers[1].constant_output = "0";
  EXPECT_THAT(kernel.findings(), ElementsAre("error uninitialized-read:7"));
}

TEST(Faults, ARaceShowsBothSides) {
  const Finding race = with_fault(Fault::Kind::Race).result().findings.at(0);
  ASSERT_EQ(race.labels.size(), 2);
  EXPECT_EQ(race.labels[0].text, "work-item (3, 1) reads `tile[4]`");
  EXPECT_EQ(race.labels[1].text, "work-item (4, 1) writes `tile[4]`");
  EXPECT_THAT(race.help, HasSubstr("CLK_LOCAL_MEM_FENCE"));
}

TEST(Faults, ALaunchCutShortIsNotAccusedOfAMiscount) {
  EXPECT_THAT(with_fault(Fault::Kind::Hang).claim(80 * kMB).findings(),
              ElementsAre("error kernel-timeout:7"));
}

TEST(Faults, AFailureOnTheDeviceIsWrong) {
  using enum DeviceFailure::Kind;
  for (const auto& [kind, rule] :
       {std::pair(Timeout, "error kernel-timeout"), std::pair(Crash, "error kernel-crash"),
        std::pair(FailedLaunch, "error failed-launch")}) {
    Invented kernel = copy_of(10 * kMB);
    kernel.evidence.failure = DeviceFailure{kind, "detail"};
    EXPECT_THAT(kernel.findings(), ElementsAre(rule));
    EXPECT_EQ(kernel.verdict(), Verdict::Wrong);
  }
}

TEST(Judge, WrongComesBeforeImpossible) {
  EXPECT_EQ(with_fault(Fault::Kind::Race).claim(20 * kMB, 1e-6).verdict(), Verdict::Wrong);
}

TEST(Judge, AnUntracedKernelIsUnknownUnlessItsFigureIsImpossible) {
  Invented kernel;
  kernel.evidence.trace = Missing{"it uses images"};
  EXPECT_EQ(kernel.claim(kMB).verdict(), Verdict::Unknown);
  EXPECT_EQ(kernel.claim(kMB, 1e-9).verdict(), Verdict::Impossible);
}

TEST(Judge, ARateAloneIsMisleadingOnlyWhereNothingMoves) {
  Invented kernel;
  kernel.evidence.claim = {.bytes_per_second = 50e9};
  EXPECT_THAT(kernel.findings(), ElementsAre("error miscounted-bytes"));
  kernel.load("in", 3, 10 * kMB, 0, 0);
  EXPECT_THAT(kernel.findings(), ElementsAre("error dead-load:3"));
  kernel.write("out", 10 * kMB);
  EXPECT_THAT(kernel.findings(), ElementsAre("note dead-load:3"));
}

TEST(CacheReuse, SaysWhereTheIndicesMayBeOurOwn) {
  Invented kernel = copy_of(10 * kMB).claim(30 * kMB);
  kernel.load("table", 3, 10 * kMB, 10 * kMB, 400);
  Buffer& indices = kernel.evidence.plan->buffers[0];
  indices.element = scalar_type(Scalar::I32);
  const auto says_so = testing::Contains(HasSubstr("`in` has the default fill"));
  EXPECT_THAT(kernel.result().findings.at(0).notes, says_so);
  indices.fill.given = true;
  EXPECT_THAT(kernel.result().findings.at(0).notes, testing::Not(says_so));
}

TEST(Judge, BytesAloneNeedNoLimitButATimeAloneDoes) {
  Invented kernel = copy_of(10 * kMB);
  kernel.evidence.limits = {};
  kernel.evidence.claim = {.bytes = 20 * kMB};
  EXPECT_EQ(kernel.verdict(), Verdict::Plausible);
  kernel.evidence.claim = {.seconds = 1};
  EXPECT_EQ(kernel.verdict(), Verdict::Unknown);
}

TEST(Judge, AnAllowedFindingIsShownAndDecidesNothing) {
  Invented kernel = with_fault(Fault::Kind::Race);
  kernel.evidence.allowances = {{"data-race", 8, ""}, {"dead-load", std::nullopt, ""}};
  EXPECT_EQ(kernel.verdict(), Verdict::Wrong);
  kernel.evidence.allowances.push_back({"data-race", 7, "benign"});
  EXPECT_EQ(kernel.verdict(), Verdict::Plausible);
  EXPECT_EQ(kernel.result().findings.back().allowed, "benign");
}

TEST(Judge, NamesEachHeaderThatWasNotFoundOnce) {
  Invented kernel = copy_of(10 * kMB);
  kernel.evidence.plan->kernels.assign(2, {.signature = {.missing_headers = {"thrust/sort.h"}}});
  EXPECT_EQ(kernel.result().skipped.at(0).reason,
            "the kernel was compiled without `thrust/sort.h`, which could not be found; -I adds a "
            "folder to search");
  EXPECT_EQ(kernel.verdict(), Verdict::Plausible);
}

TEST(Judge, ListsWhatWasNotChecked) {
  Invented kernel = copy_of(10 * kMB);
  kernel.evidence.trace->buffers[0].sized_from_accesses = true;
  EXPECT_THAT(kernel.result().skipped,
              ElementsAre(testing::Field(&Skipped::reason, HasSubstr("the end of `in` was")),
                          testing::Field(&Skipped::check, "output")));
}

}  // namespace
}  // namespace toofast
