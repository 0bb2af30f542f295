#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <vector>

#include "tests/cli/toofast_process.hpp"

namespace toofast {
namespace {

struct Pitfall {
  std::string rule;
  std::string finding;  ///< "SEVERITY" or "SEVERITY:LINE"
  std::string verdict;
  std::string guilty_flags;
  std::string repaired_flags = guilty_flags;
};

// A small invented device keeps the launches short.
const std::vector<Pitfall> kPitfalls{
    {"impossible-bandwidth", "error", "impossible", "--bytes 320KiB --time 1us",
     "--bytes 320KiB --time 12us"},
    {"uniform-load", "error:6", "misleading", "--bytes 1MiB --time 20us"},
    {"hoisted-load", "error:6", "misleading", "--arg passes=16 --bytes 1MiB --time 20us"},
    {"dead-load", "error:6", "misleading", "--bytes 320KiB --time 20us"},
    {"dead-store", "error:5", "misleading", "--bytes 256KiB --time 20us"},
    {"cache-reuse", "error:6", "misleading", "--bytes 576KiB --time 20us"},
    {"cache-resident", "error", "misleading", "--global 1024 --bytes 8KiB --time 20us",
     "--global 1024 --bytes 128KiB --time 20us"},
    {"miscounted-bytes", "error", "misleading", "--bytes 128KiB --time 20us"},
    {"strided-access", "note:8", "plausible", "--bytes 128KiB --time 20us"},
    {"narrow-access", "note:4", "plausible", "--global 65536 --bytes 128KiB --time 20us",
     "--global 4096 --bytes 128KiB --time 20us"},
    {"miscounted-flops", "error", "misleading", "--flops 32768"},
    {"removed-arithmetic", "error:7", "misleading", "--flops 1048576"},
    {"constant-output", "note:4", "plausible", "--bytes 128KiB --time 20us"},
    {"out-of-bounds", "error:4", "wrong", "--buffer in=16384"},
    {"data-race", "error:3", "wrong", "--buffer counts=16:zero"},
    {"barrier-divergence", "error:7", "wrong", "--local 64 --arg n=1000"},
    {"uninitialized-read", "error:5", "wrong", "--local 64"},
    {"kernel-timeout", "error:4", "wrong", "--buffer words=16384:iota"},
    {"wrong-output", "error:5", "wrong", "--reference reference"},
    {"unwritten-output", "error:4", "wrong", "--reference reference --arg n=1003"},
    {"modified-input", "error:4", "wrong", "--reference reference"},
    {"weak-check", "error", "misleading", "--reference reference --atol 0.01",
     "--reference reference"},
};

class Pitfalls : public ToofastProcess, public testing::WithParamInterface<size_t> {
 protected:
  nlohmann::json check(const std::string& rule, const std::string& kernel,
                       const std::string& flags) const {
    const std::string size = flags.starts_with("--global") ? " " : " --global 16384 ";
    const Finished finished =
        toofast("check '" TOOFAST_SOURCE_DIR "/kernels/pitfalls/" + rule + ".cl' --kernel " +
                kernel + " --peak 100GB/s --cache 16KiB --format json" + size + flags);
    EXPECT_LE(finished.status, 1) << finished.err;
    return finished.result();
  }

  static std::vector<std::string> findings_in(const nlohmann::json& result) {
    std::vector<std::string> found;
    for (const nlohmann::json& finding : result.at("findings")) {
      const nlohmann::json& line = finding.at("line");
      found.push_back(finding.value("rule", "") + " " + finding.value("severity", "") +
                      (line.is_null() ? "" : ":" + line.dump()));
    }
    return found;
  }
};

TEST_P(Pitfalls, GuiltyIsAccusedAndItsTwinIsNot) {
  const Pitfall& pitfall = kPitfalls[GetParam()];
  const nlohmann::json guilty = check(pitfall.rule, "guilty", pitfall.guilty_flags);
  EXPECT_EQ(guilty.at("verdict"), pitfall.verdict);
  EXPECT_THAT(findings_in(guilty), testing::Contains(pitfall.rule + " " + pitfall.finding));

  const nlohmann::json repaired = check(pitfall.rule, "repaired", pitfall.repaired_flags);
  EXPECT_EQ(repaired.at("verdict"), "plausible");
  // Without a claim, a twin may have notes on its traffic, as any stencil or histogram does.
  std::vector<std::string> left = findings_in(repaired);
  if (!repaired.at("claim").at("bytes").is_number()) {
    std::erase_if(left, [](const std::string& found) { return found.find(" note") != found.npos; });
  }
  EXPECT_THAT(left, testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Gallery, Pitfalls, testing::Range<size_t>(0, kPitfalls.size()),
                         [](const auto& info) {
                           std::string name = kPitfalls[info.param].rule;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

// The fault is in the data, not in the kernel.
TEST_F(Pitfalls, CompressibleDataAccusesTheFill) {
  const auto copy_filled = [&](const std::string& fill) {
    return findings_in(check("cache-resident", "repaired",
                             "--global 1024 --bytes 128KiB --time 20us --buffer 0=16384:" + fill));
  };
  EXPECT_THAT(copy_filled("iota"), testing::ElementsAre("compressible-data warning"));
  EXPECT_THAT(copy_filled("random"), testing::IsEmpty());
}

// No kernel causes this one: the fault is in the host's clock.
TEST_F(Pitfalls, ImpossibleTimeAccusesTheClockOfAnHonestKernel) {
  const auto copy_in = [&](const std::string& time) {
    return findings_in(check("cache-resident", "repaired", "--time " + time));
  };
  EXPECT_THAT(copy_in("12us"), testing::ElementsAre("impossible-time error"));
  EXPECT_THAT(copy_in("25us"), testing::IsEmpty());
}

}  // namespace
}  // namespace toofast
