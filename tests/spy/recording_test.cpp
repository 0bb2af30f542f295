#include "runner/watch/recording.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>

#include <csignal>
#include <fstream>

#include "model/errors.hpp"

namespace toofast {
namespace {

using testing::StartsWith;

Recording quietly(const std::vector<std::string>& command) {
  static const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  return record_program(command, nowhere);
}

Recording host(const std::string& mode) { return quietly({TOOFAST_WATCHED_HOST, mode}); }

ClockEvidence python_clock(const std::string& mode) {
  return quietly({"/usr/bin/python3", TOOFAST_SOURCE_DIR "/tests/spy/host.py", mode})
      .shapes.at(0)
      .clock;
}

float first_float(const RecordedBuffer& buffer) {
  float value = 0;
  std::ifstream(buffer.contents).read(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

class EveryWayToLaunch : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Recording, EveryWayToLaunch,
                         testing::Values("once", "looked-up", "held-back", "cached", "linked",
                                         "crash"));

TEST_P(EveryWayToLaunch, IsRecordedInFull) {
  const Recording recording = host(GetParam());
  EXPECT_EQ(recording.signal, GetParam() == "crash" ? SIGKILL : 0);
  EXPECT_EQ(recording.uploads.bytes, 8192);
  ASSERT_EQ(recording.shapes.size(), 1);
  const RecordedShape& shape = recording.shapes[0];
  const RecordedSource source = shape.source.value_or(RecordedSource{});
  EXPECT_THAT(source.text, StartsWith("kernel void grind"));
  EXPECT_EQ(source.options, "-DONE=1");
  EXPECT_EQ(shape.global, (Size3{1024, 1, 1}));
  EXPECT_EQ(shape.local, (Size3{64, 1, 1}));
  EXPECT_EQ(shape.arguments.at(2).value, std::string("\1\0\0\0", 4));
  EXPECT_EQ(first_float(shape.buffers.at(0)), 0.5f);
  EXPECT_TRUE(shape.buffers.at(0).written);
  EXPECT_FALSE(shape.buffers.at(1).written);
  EXPECT_EQ(shape.seconds.size(), 1);
}

TEST(Recording, KeepsOutputAndStatus) {
  const Recording recording = quietly({"sh", "-c", "echo hello; exit 7"});
  EXPECT_EQ(recording.output, "hello\n");
  EXPECT_EQ(recording.exit_status, 7);
  EXPECT_TRUE(recording.library_loaded);
  EXPECT_TRUE(recording.shapes.empty());
}

TEST(Recording, RefusesAMissingProgram) { EXPECT_THROW(quietly({"./absent"}), InputError); }

TEST(Recording, JoinsChildProcessesAndThreads) {
  const auto recording = quietly({"sh", "-c", R"("$0" once; "$0" threads)", TOOFAST_WATCHED_HOST});
  ASSERT_EQ(recording.shapes.size(), 1);
  EXPECT_EQ(recording.shapes[0].seconds.size(), 3);
}

TEST(Recording, KeepsTheCodeOfARefusedLaunch) {
  constexpr int kInvalidWorkGroupSize = -54;
  EXPECT_EQ(host("refused").shapes.at(0).failures.at(0).code, kInvalidWorkGroupSize);
}

TEST(Recording, ALoopCounterMakesFewShapes) {
  const Recording recording = host("counter");
  ASSERT_EQ(recording.shapes.size(), kMaxVariants + 1);
  EXPECT_TRUE(recording.shapes.back().arguments_vary);
  EXPECT_EQ(recording.shapes.back().launches, 100 - kMaxVariants);
}

TEST(Recording, ASubBufferSharesItsParent) {
  const RecordedShape shape = host("aliased").shapes.at(0);
  EXPECT_EQ(shape.buffers.size(), 1);
  EXPECT_EQ(shape.arguments.at(1).offset, 4096);
}

TEST(Recording, ProfilingStaysHidden) { EXPECT_EQ(host("curious").output, "-7 0\n"); }

TEST(Recording, SeesAClockStoppedEarly) {
  EXPECT_GT(host("hasty").shapes.at(0).clock.stopped_early, 0);
  EXPECT_EQ(host("patient").shapes.at(0).clock.synchronized, 1);
}

TEST(Recording, TellsPythonsOwnClockReadsFromTheScripts) {
  EXPECT_EQ(python_clock("hasty").stopped_early, 1);
  const ClockEvidence quiet = python_clock("quiet");
  EXPECT_EQ(quiet.stopped_early + quiet.overlapped, 0);
}

}  // namespace
}  // namespace toofast
