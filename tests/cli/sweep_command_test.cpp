#include <gmock/gmock.h>

#include "tests/cli/toofast_process.hpp"

namespace toofast {
namespace {

class SweepCommand : public ToofastProcess {
 protected:
  SweepCommand() {
    write("spread.cl",
          "kernel void spread(global const float* in, global float* out, int step) {\n"
          "  out[get_global_id(0)] = 3 * in[get_global_id(0) * step];\n}\n");
  }

  nlohmann::json results_of(const std::string& arguments) const {
    return nlohmann::json::parse(toofast(arguments + " --format json").out).at("results");
  }
};

TEST_F(SweepCommand, SetsAScalarOfTheSameName) {
  const nlohmann::json results =
      results_of("check spread.cl --sweep step=0,1 --sweep n=1Ki --global n --bytes '8*n'");
  ASSERT_EQ(results.size(), 2U);
  EXPECT_EQ(results[0]["name"], "spread[step=0,n=1Ki]");
  EXPECT_EQ(results[0]["traffic"]["distinct_bytes"], 4100);
  EXPECT_EQ(results[1]["traffic"]["distinct_bytes"], 8192);
  EXPECT_EQ(results[1]["traffic"]["claimed_bytes"], 8192);
}

TEST_F(SweepCommand, TheWorstPointGivesTheStatus) {
  const Finished done =
      toofast("check --sweep r=50,200 --bandwidth 'r*1GB/s' --peak 100GB/s -o r.csv");
  EXPECT_EQ(done.status, 1);
  EXPECT_THAT(read("r.csv"), testing::ContainsRegex("r=50.*plausible.*r=200.*impossible"));
}

TEST_F(SweepCommand, RefusesBeforeAnyWork) {
  EXPECT_EQ(
      toofast("check spread.cl --global 64 --sweep stpe=1,2").err,
      "toofast: error: --sweep stpe: nothing uses 'stpe'; did you mean 'step'?\n"
      "  name it in a size, an argument or the claim, or make it a macro with -D stpe=stpe\n");
  EXPECT_EQ(toofast("check spread.cl --arg step=0 --local 64 --global n --sweep n=100,101").err,
            "toofast: error: with n=100: --global: 100 is not a multiple of the local size 64; the "
            "next one is 128\n");
  EXPECT_EQ(toofast("check spread.cl --global 64 --arg 'step=2^60'").err,
            "toofast: error: --arg step: an expression is exact only up to 2^53; write the integer "
            "out\n");
}

TEST_F(SweepCommand, ABadPointCostsOnlyItself) {
  const Finished done = toofast(
      "check spread.cl --arg step=0 --local 64 --global n --sweep n=64,100,128 --format json");
  EXPECT_EQ(done.status, 2);
  const nlohmann::json results = nlohmann::json::parse(done.out).at("results");
  ASSERT_EQ(results.size(), 3U);
  EXPECT_EQ(results[1]["name"], "spread[n=128]");
  EXPECT_EQ(results[1]["verdict"], "plausible");
  EXPECT_EQ(results[2]["name"], "spread[n=100]");
  EXPECT_THAT(results[2]["error"].dump(), testing::HasSubstr("100 is not a multiple"));
}

TEST_F(SweepCommand, RunTimesEveryPoint) {
  const nlohmann::json results =
      results_of("run spread.cl --arg step=1 --sweep n=64,128 --global n --flops n --peak 1TB/s");
  ASSERT_EQ(results.size(), 2U);
  EXPECT_EQ(results[1]["compute"]["claimed_flops"], 128);
  EXPECT_EQ(results[1]["compute"]["executed_flops"], 128);
  for (const nlohmann::json& result : results) EXPECT_FALSE(result.at("timing").is_null());
}

TEST_F(SweepCommand, ShowCodeListsInstructionsOrSaysWhyNot) {
  const std::string check = "check spread.cl --arg step=0 --global 1Ki --bytes 8KiB --show-code";
  EXPECT_THAT(toofast(check + " --device W5500").out, testing::HasSubstr("_load_dword"));
  EXPECT_THAT(results_of(check).dump(), testing::HasSubstr(R"("check":"machine code")"));
}

}  // namespace
}  // namespace toofast
