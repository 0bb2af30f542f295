#include "runner/cuda/nvrtc.hpp"

#include "tests/compiler/cuda_file.hpp"

namespace toofast {
namespace {

class Nvrtc : public CudaFileTest {
 protected:
  /// Every NVRTC that we load knows it.
  static constexpr unsigned kAmpere = 80;

  void SetUp() override {
    CudaFileTest::SetUp();
    try {
      cuda::compile({.device_side = {{{"empty.cu", ""}}}, .compute_capability = kAmpere});
    } catch (const DriverError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  static cuda::Compiled build(const std::string& text, unsigned compute_capability = kAmpere) {
    const Program program = compile_file(text);
    return cuda::compile({program.device_side, usable_kernels(program), compute_capability, true});
  }
};

TEST_F(Nvrtc, NamesEveryKindOfKernel) {
  const cuda::Compiled compiled = build(R"(#include <cstdio>
    extern "C" __global__ void plain() {}
    __global__ void twin(int*) {}
    __global__ void twin(const float*) {}
    struct Square {};
    namespace blas { namespace { template <class F, int N = 2> __global__ void map() {} } }
    #define KERNEL(name) static __global__ void name() {} void start_##name() { name<<<1, 1>>>(); }
    KERNEL(made)
    int main() { blas::map<Square><<<1, 1>>>(); puts("done"); })");
  using testing::Key;
  EXPECT_THAT(compiled.symbols,
              testing::UnorderedElementsAre(
                  testing::Pair("plain", "plain"), testing::Pair("twin(int *)", "_Z4twinPi"),
                  Key("twin(const float *)"), Key("blas::map<Square, 2>"), Key("made")));
  for (const auto& [name, symbol] : compiled.symbols)
    EXPECT_THAT(compiled.ptx, testing::HasSubstr(".entry " + symbol));
  EXPECT_THAT(compiled.image, testing::StartsWith("\177ELF"));
}

TEST_F(Nvrtc, HasWhatKernelsUseOfTheHostsLibraries) {
  write("scale.h", "\n__device__ float scale(float* p) {\n  return *p * M_PI; }");
  const cuda::Compiled compiled = build(R"(#include <algorithm>
    #include <cassert>
    #include <cfloat>
    #include <cstdint>
    #include <limits>
    #include <cuda_fp16.h>
    #include "scale.h"
    #include <vector>
    using namespace std;
    __host__ __device__ float scale(vector<float>& v) { return 1; }
    __global__ void k(float* p, half* h, uint n, int64_t m) {
      static_assert(is_same<int64_t, long>::value);
      constexpr float lowest = -INFINITY;
      assert(m < INT64_MAX);
      *h = std::max(scale(p), FLT_MIN) + std::sqrt(p[n]) + numeric_limits<float>::epsilon();
      p[1] = lowest;
    })");
  EXPECT_THAT(compiled.ptx, testing::ContainsRegex("\\.file\t[0-9]+ \"[^\"]*scale\\.h\""));
  EXPECT_THAT(compiled.ptx, testing::ContainsRegex("\\.loc\t[0-9]+ 3 3"));
}

TEST_F(Nvrtc, GivesPtxToADeviceThatItDoesNotKnow) {
  const cuda::Compiled compiled = build("__global__ void k() {}", 990);
  EXPECT_EQ(compiled.image, compiled.ptx);
}

TEST_F(Nvrtc, RejectsWithItsLog) {
  EXPECT_THAT([] { build("\n__global__ void k(int* p) { *p = __builtin_elementwise_abs(*p); }"); },
              testing::ThrowsMessage<InputError>(
                  testing::StartsWith("k.cu does not compile for the device:\nk.cu(2): error")));
}

}  // namespace
}  // namespace toofast
