#include "tests/cli/toofast_process.hpp"

namespace toofast {
namespace {

class ZeroCopy : public ToofastProcess {
 protected:
  ZeroCopy() {
    write("k.cl",
          "kernel void copy(global const float* x, global float* y, global int* done) {\n"
          "  y[get_global_id(0)] = x[get_global_id(0)];\n"
          "  if (get_global_id(0) == 0) *done = 1;\n}\n");
  }

  /// The device has 224 GB/s and a cache of 2 MiB.
  std::string verdict(const std::string& flags) const {
    return toofast("check k.cl --device W5500 --format json " + flags).result().at("verdict");
  }
};

TEST_F(ZeroCopy, TheDevicesPeakAccusesOnlyForItsOwnMemory) {
  const std::string claim = "--global 1Mi --bytes 8MiB --bandwidth 300GB/s ";
  EXPECT_EQ(verdict(claim + "--zero-copy x"), "unknown");
  EXPECT_EQ(verdict(claim + "--zero-copy done"), "impossible");
  EXPECT_EQ(verdict(claim + "--zero-copy x --peak 224GB/s"), "impossible");
}

TEST_F(ZeroCopy, TheDevicesCacheAccusesOnlyForItsOwnMemory) {
  const std::string claim = "--global 64Ki --bytes 512KiB --bandwidth 10GB/s ";
  EXPECT_EQ(verdict(claim + "--zero-copy x --zero-copy 1"), "plausible");
  EXPECT_EQ(verdict(claim + "--zero-copy done"), "misleading");
  EXPECT_EQ(verdict(claim + "--zero-copy x --zero-copy y --cache 2MiB"), "misleading");
}

TEST_F(ZeroCopy, ANameMustBeABuffers) {
  EXPECT_EQ(
      toofast("check k.cl --global 64 --zero-copy don").err,
      "toofast: error: --zero-copy: kernel copy has no parameter 'don'; did you mean 'done'?\n");
}

}  // namespace
}  // namespace toofast
