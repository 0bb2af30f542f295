#include "tests/formats/sample.hpp"

namespace toofast {
namespace {

std::vector<Result> sample_sweep() {
  std::vector<Result> results;
  for (const uint64_t n : {1, 4}) {
    const uint64_t bytes = n << 20;
    const std::string value = std::to_string(n);
    results.push_back({.name = "add[n=" + value + "]",
                       .verdict = Verdict::Plausible,
                       .claim = {.seconds = n * 1e-3},
                       .sweep = SweepPoint{"add", {{"n", value}}},
                       .traffic = Traffic{bytes, bytes, bytes, bytes},
                       .findings = {{.rule = "narrow-access", .message = "too narrow"}},
                       .skipped = {{"output", "no reference was given"}}});
  }
  results[1].sweep->remarks = {"the working set leaves the L2"};
  return results;
}

TEST(SweepReport, IsOneTableWithEachFindingOnce) {
  EXPECT_EQ("\n" + render_report(sample_sweep(), Format::Text), R"(
add: PLAUSIBLE

  n  working set  time     actual  verdict
  1        1 MiB  1 ms  1.05 GB/s  PLAUSIBLE
  4        4 MiB  4 ms  1.05 GB/s  PLAUSIBLE  <- the working set leaves the L2

note[narrow-access]: too narrow
   = note: first seen in add[n=1]

not checked:
  output: no reference was given
)");
}

TEST(SweepReport, SurvivesJson) {
  const auto back = read_json_report(render_report(sample_sweep(), Format::Json), "report");
  EXPECT_EQ(render_report(back, Format::Text), render_report(sample_sweep(), Format::Text));
}

TEST(CsvReport, HasARowForEachResultAndAColumnForEachParameter) {
  EXPECT_EQ(render_report(sample_sweep(), Format::Csv),
            "name,n,verdict,device,seconds,seconds_low,seconds_high,cold_seconds,claimed_gbps,"
            "actual_gbps,limit_gbps,claimed_bytes,requested_bytes,executed_bytes,distinct_bytes,"
            "working_set_bytes,claimed_gflops,actual_gflops,limit_gflops,claimed_flops,"
            "requested_flops,executed_flops,precision,flops_per_byte,bound_by,sampled_share,"
            "errors,warnings,notes,remarks,broken\r\n"
            "add[n=1],1,plausible,,0.001,,,,,1.048576,,,1048576,1048576,1048576,1048576,,,,,,,,,,1,"
            ",,narrow-access,,\r\n"
            "add[n=4],4,plausible,,0.004,,,,,1.048576,,,4194304,4194304,4194304,4194304,,,,,,,,,,1,"
            ",,narrow-access,the working set leaves the L2,\r\n");
}

TEST(CsvReport, KeepsTextAsText) {
  const Result result{.name = "=cmd(\"a\",\nb)",
                      .sweep = SweepPoint{.values = {{"name", "-1"}, {"x", "-1+A1"}}}};
  const std::string csv = render(result, Format::Csv);
  EXPECT_THAT(csv, testing::StartsWith("name,sweep_name,x,verdict"));
  EXPECT_THAT(csv, testing::HasSubstr("\r\n\"'=cmd(\"\"a\"\",\nb)\",-1,'-1+A1,unknown,"));
}

}  // namespace
}  // namespace toofast
