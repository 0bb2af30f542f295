#include <gmock/gmock.h>

#include "model/errors.hpp"
#include "runner/device.hpp"
#include "tests/runner/scratch.hpp"

namespace toofast {
namespace {

unsigned chosen(const std::string& wanted, const std::string& preset = "") {
  const ScopedVariable variable("TOOFAST_DEVICE", preset);
  return choose_device({{.index = 0, .name = "pthread-AMD EPYC", .kind = DeviceKind::Cpu},
                        {.index = 1, .name = "NVIDIA GeForce RTX 4060 Ti", .kind = DeviceKind::Gpu},
                        {.index = 2, .name = "NVIDIA GeForce RTX 4060", .kind = DeviceKind::Gpu},
                        {.index = 3, .name = "gfx1012", .board = "AMD Radeon Pro W5500"}},
                       wanted)
      .index;
}

TEST(Choice, TheFlagThenTheEnvironmentThenAGpu) {
  EXPECT_EQ(chosen("0", "2"), 0);
  EXPECT_EQ(chosen("", "2"), 2);
  EXPECT_EQ(chosen(""), 1);
}

TEST(Choice, ByWordsOfTheNameTheBoardOrTheKind) {
  EXPECT_EQ(chosen("epyc"), 0);
  EXPECT_EQ(chosen("CPU"), 0);
  EXPECT_EQ(chosen("4060 ti"), 1);
  EXPECT_EQ(chosen("RTX 4060"), 2);
  EXPECT_EQ(chosen("W5500"), 3);
}

TEST(Choice, AMistakeNamesWhatThereIs) {
  EXPECT_THAT([] { chosen("", "epic"); },
              testing::ThrowsMessage<InputError>(testing::StrEq(
                  "$TOOFAST_DEVICE: there is no local device 'epic'; the nearest is 'pthread-AMD "
                  "EPYC'. `toofast check` judges a figure from a device that is not here")));
  EXPECT_THAT([] { chosen("4"); },
              testing::ThrowsMessage<InputError>(testing::StrEq(
                  "there is no local device 4; this machine has 0 (pthread-AMD EPYC), 1 (NVIDIA "
                  "GeForce RTX 4060 Ti), 2 (NVIDIA GeForce RTX 4060), 3 (gfx1012)")));
}

}  // namespace
}  // namespace toofast
