// `run` on CUDA, against a stand-in for the driver: all that needs no real kernel to execute.
#include <gmock/gmock.h>

#include "tests/cli/toofast_process.hpp"
#include "tests/runner/scratch.hpp"

namespace toofast {
namespace {

class FakeGpu : public ToofastProcess {
 protected:
  FakeGpu() {
    write("k.cu", R"(
      __global__ void twice(const float* in, float* out) {
        const int i = blockIdx.x * blockDim.x + threadIdx.x;
        out[i] = in[i] + in[i];
      })");
    write("k.cl", R"(
      kernel void scaled(global const float* in, global float* out) {
        out[get_global_id(0)] = FACTOR * in[get_global_id(0)];
      })");
  }

  Finished run(const std::string& flags) const {
    return toofast("run k.cu --grid 4 --block 64 --format json " + flags);
  }

 private:
  std::filesystem::path home_ =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("fake-cuda");
  ScopedVariable driver_{"LD_LIBRARY_PATH", home_ / "lib"};
  ScopedVariable toolkit_{"CUDA_HOME", home_};
  ScopedVariable no_preference_{"TOOFAST_DEVICE", ""};
};

TEST_F(FakeGpu, ATextureIsABufferThatAReferenceMayTakeByPointer) {
  write("k.cu", R"(
    __global__ void twice(cudaTextureObject_t in, float* out) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      out[i] = 2 * tex2D<float>(in, i % 64, i / 64);
    })");
  const nlohmann::json right = run("--reference k.cl -D FACTOR=2").result();
  EXPECT_EQ(right["verdict"], "unknown");
  EXPECT_GT(right["timing"]["median_seconds"], 0);
  const std::string wrong = "--reference k.cl -D FACTOR=3";
  EXPECT_THAT(run(wrong).out, testing::HasSubstr("may be due to what was assumed for `in`"));
  EXPECT_EQ(run(wrong + " --arg in.width=64").result()["verdict"], "wrong");
  EXPECT_THAT(run(wrong + " --arg in.width=4").out,
              testing::HasSubstr("a row must be a multiple of 32 bytes"));
}

TEST_F(FakeGpu, IsTimedAndHeldAgainstTheDriversLimits) {
  const nlohmann::json result = run("--bytes 1GB").result();
  EXPECT_EQ(result["verdict"], "impossible");
  EXPECT_EQ(result["bandwidth"]["limit_gbps"], 16.0);
  EXPECT_GE(result["timing"]["median_seconds"], 1e-3);
}

TEST_F(FakeGpu, AReferenceInOpenClRunsInTheTracer) {
  EXPECT_EQ(run("--reference k.cl:scaled -D FACTOR=2").result()["verdict"], "plausible");
  EXPECT_EQ(run("--reference k.cl:scaled -D FACTOR=3").result()["verdict"], "wrong");
}

TEST_F(FakeGpu, AReferenceInCudaRunsInTheTracerBesideACpu) {
  const std::string command =
      "run k.cl --device cpu --global 256 --reference k.cu:twice -D FACTOR=";
  EXPECT_EQ(toofast(command + "2").status, 0);
  EXPECT_EQ(toofast(command + "3").status, 1);
}

TEST_F(FakeGpu, IsListedAfterOpenClsDevicesAndChosenByThatIndex) {
  const auto listed = nlohmann::json::parse(toofast("devices --format json").out)["local"].back();
  EXPECT_EQ(listed["name"], "Fake GPU");
  EXPECT_EQ(listed["languages"], nlohmann::json::array({"CUDA"}));
  EXPECT_EQ(run("--device " + listed["index"].dump()).status, 0);
}

TEST_F(FakeGpu, ACpuIsRefused) {
  const Finished done = run("--device cpu");
  EXPECT_EQ(done.status, 2);
  EXPECT_THAT(
      done.err,
      testing::EndsWith(" cannot run CUDA; 'Fake GPU' can, and `toofast check` needs no device\n"));
}

TEST_F(FakeGpu, WithoutAGpuRunPointsToCheck) {
  const ScopedVariable no_device("FAKE_CUDA_FAILS", "cuInit=100");
  const Finished done = run("");
  EXPECT_EQ(done.status, 2);
  EXPECT_EQ(
      done.err,
      "toofast: error: running CUDA needs an NVIDIA GPU and its driver (cuInit returned "
      "CUDA_ERROR_FAKE: it was told to fail). `toofast check` traces the kernel without them\n");
}

TEST_F(FakeGpu, EachErrorOfALaunchHasItsRule) {
  for (const auto& [failure, rule] : {std::pair{"cuLaunchKernel=701", "failed-launch"},
                                      {"cuEventSynchronize=700", "kernel-crash"},
                                      {"cuEventSynchronize=702", "kernel-timeout"}}) {
    const ScopedVariable fails("FAKE_CUDA_FAILS", failure);
    const nlohmann::json result = run("").result();
    EXPECT_EQ(result["verdict"], "wrong") << failure;
    EXPECT_EQ(result["findings"][0]["rule"], rule);
  }
}

TEST_F(FakeGpu, ALaunchPastALimitNamesIt) {
  EXPECT_THAT(run("--shared 80KiB").out,
              testing::HasSubstr("a block needs 80 KiB of shared memory; the device has 64 KiB"));
  EXPECT_THAT(toofast("run k.cu --grid 1 --block 1024").out,
              testing::HasSubstr("a block has 1,024 threads"));
}

TEST_F(FakeGpu, ABufferThatDoesNotFitIsBadInput) {
  const ScopedVariable full("FAKE_CUDA_FAILS", "cuMemAlloc=2");
  const Finished done = run("");
  EXPECT_EQ(done.status, 2);
  EXPECT_THAT(done.err, testing::HasSubstr("the device has no room for the 1 KiB of buffer 'in'"));
}

}  // namespace
}  // namespace toofast
