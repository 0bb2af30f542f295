#include "runner/watch/stopwatch.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace toofast {
namespace {

/// A thread's doings: `c` reads the clock, `L` launches, `W` waits for all launches, `w` waits for
/// something else, and `.` works for two milliseconds. Kernels end only when waited for.
ClockEvidence weigh(std::string_view script) {
  using Kind = ThreadStep::Kind;
  ClockEvidence evidence;
  std::vector<ThreadStep> steps;
  int64_t time = 0;
  for (const char action : script) {
    time += action == '.' ? 2'000'000 : 1000;
    if (action == '.') continue;
    if (action == 'W') {
      for (ThreadStep& step : steps) step.end = std::min(step.end, time);
    }
    const Kind other = action == 'L' ? Kind::Launch : Kind::Wait;
    steps.push_back({.kind = action == 'c' ? Kind::ClockRead : other,
                     .time = time,
                     .work = time,
                     .evidence = &evidence});
  }
  weigh_clock_reads(steps);
  return evidence;
}

TEST(Stopwatch, CountsLaunchesStillRunningAtTheRead) {
  EXPECT_EQ(weigh("cLcW").stopped_early, 1);
  EXPECT_EQ(weigh("cLcWcLWc").stopped_early, 1);
  EXPECT_EQ(weigh("cLc").stopped_early, 1);
  EXPECT_EQ(weigh("cLLLcW").stopped_early, 3);
  EXPECT_EQ(weigh("cLcWcLcWcLcW").stopped_early, 3);
  EXPECT_EQ(weigh("cLcW").host_seconds, 2e-6);
}

TEST(Stopwatch, ExcusesTimingTheEnqueueAsWell) {
  EXPECT_EQ(weigh("cLcWccLcWc").timed_again, 2);
  EXPECT_EQ(weigh("cLcWcLW").timed_again, 1);
  EXPECT_EQ(weigh("cLcWcLWcLcWc").timed_again, 2);
  EXPECT_EQ(weigh("cLcLcLWc").timed_again, 2);
}

TEST(Stopwatch, ExcusesOverlap) {
  for (const char* script : {"cL.cW", "cLc.cW", "cLcccW", "cLwcW"}) {
    EXPECT_EQ(weigh(script).overlapped, 1) << script;
  }
}

TEST(Stopwatch, AWarmUpIsNotTimed) {
  EXPECT_EQ(weigh("cLLWcLcW").synchronized, 0);
  EXPECT_EQ(weigh("cLWccLWc").synchronized, 2);
}

TEST(Stopwatch, NeedsAReadBeforeTheLaunch) { EXPECT_EQ(weigh("LcW").stopped_early, 0); }

TEST(Stopwatch, NeverAccusesAThreadThatWaitsBeforeEachRead) {
  EXPECT_TRUE(rc::check([] {
    const auto parts = *rc::gen::container<std::vector<std::string>>(
        rc::gen::element<std::string>("Wc", "L", "w", "."));
    std::string script;
    for (const std::string& part : parts) script += part;
    RC_ASSERT(weigh(script).stopped_early == uint64_t{0});
  }));
}

}  // namespace
}  // namespace toofast
