#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/formats/sample.hpp"

namespace toofast {
namespace {

Result through_json(const Result& result) {
  return read_json_report(render(result, Format::Json), "report").at(0);
}

TEST(JsonReport, IsPinned) { expect_pinned("sample.json", render(sample_result(), Format::Json)); }

// Users keep reports as baselines. This one is never regenerated.
TEST(JsonReport, OpensOneOfTheFirstRelease) {
  std::ostringstream stored;
  stored << std::ifstream(TOOFAST_SOURCE_DIR "/tests/formats/report-0.1.0.json").rdbuf();
  EXPECT_EQ(render(read_json_report(stored.str(), "old").at(0), Format::Text),
            render(sample_result(), Format::Text));
}

RC_GTEST_PROP(JsonReport, IsRefusedWhereverItIsCut, ()) {
  const std::string whole = render(sample_result(), Format::Json);
  const std::string cut =
      whole.substr(0, *rc::gen::resize(100, rc::gen::inRange<size_t>(1, whole.size() - 1)));
  RC_ASSERT(complaint_of([&] { read_json_report(cut, "r.json"); }) ==
            "r.json: the report is truncated");
}

TEST(JsonReport, LosesNothing) {
  Result full = sample_result();
  full.claim.measures = Measures::Cache;
  full.limits.remark = "several boards";
  full.sampled_share = 1.0 / 3;
  full.timing = Timing{{1e-6, 2e-6, 4e-6}, 2e-6};
  full.findings[0].allowed = "";
  full.steps = {{"scan", 3, full.traffic, full.operations, 1e-6}, {"untraced", 1}};
  full.buffers[1].written = 1048576;
  full.where = Location{"sum.cl", 1};
  full.language = Language::Cuda;
  full.gate_allowances = {{"regression", 2, "a second pass"}};
  for (const Result& result :
       {full, Result{.error = "no such file"}, Result{.claim = {.working_set_bytes = 64}}}) {
    const Result back = through_json(result);
    EXPECT_EQ(render(back, Format::Json), render(result, Format::Json));
    EXPECT_EQ(render(back, Format::Text), render(result, Format::Text));
    EXPECT_EQ(back.traffic.has_value(), result.traffic.has_value());
    EXPECT_EQ(back.limits.fp32_per_second.reason(), result.limits.fp32_per_second.reason());
  }
}

RC_GTEST_PROP(JsonReport, KeepsEveryDigit, (uint64_t bytes, uint32_t divisor)) {
  const Claim claim{.bytes = bytes, .seconds = 1 / (divisor + 1.0)};
  const Claim back = through_json({.claim = claim}).claim;
  RC_ASSERT(*back.bytes == bytes);
  RC_ASSERT(*back.seconds == *claim.seconds);
}

TEST(JsonReport, ReplacesBytesThatAreNotUtf8) {
  EXPECT_EQ(through_json({.name = "caf\xE9 \"<\n"}).name, "caf\uFFFD \"<\n");
}

TEST(JsonReport, ReadsAfterAByteOrderMark) {
  EXPECT_EQ(read_json_report("\xEF\xBB\xBF" + render(sample_result(), Format::Json), "r").size(),
            1);
}

TEST(JsonReport, RefusesOtherTextByName) {
  const auto complaint = [](const char* text) {
    return complaint_of([&] { read_json_report(text, "r.json"); });
  };
  EXPECT_EQ(complaint(""), "r.json: the report is empty");
  EXPECT_EQ(complaint("\nname,verdict"), "r.json:2: not a toofast report: this is not JSON");
  EXPECT_EQ(complaint(R"({"schema": 1, "changes": []})"),
            "r.json: this is the outcome of 'compare', not a report");
  EXPECT_EQ(complaint("[]"), R"(r.json: not a toofast report: it needs "schema" and "results")");
  EXPECT_EQ(complaint(R"({"schema": 2, "results": []})"),
            "r.json: the report has schema 2, and this toofast reads schema 1");
  EXPECT_EQ(complaint(R"({"schema": 1, "results": [{"name": "a"}]})"),
            R"(r.json: each result needs "name" and "verdict")");
  EXPECT_EQ(complaint(R"({"schema": 1, "results": [{"traffic": {"executed_bytes": -1}}]})"),
            R"(r.json: "executed_bytes" should be a whole number)");
}

}  // namespace
}  // namespace toofast
