#include <gmock/gmock.h>

#include "tests/cli/toofast_process.hpp"

namespace toofast {
namespace {

class CudaChoice : public ToofastProcess {
 protected:
  /// The name of the result, or the error.
  std::string chosen(const std::string& flags) {
    write("k.cu", R"(
      namespace blas {
      template <int N, class T = float> __global__ void fill(T* p) { p[threadIdx.x] = N; }
      __global__ void __launch_bounds__(64) ones(float* p) { p[threadIdx.x] = 1; }
      }
      template <int N> __global__ void once(float* p) {}
      template <int N> __global__ void never(float* p) {}
      __global__ void twin(int* p) {}
      __global__ void twin(float* p) {}
      int main() {
        blas::fill<1><<<1, 1>>>((float*)0), blas::fill<2><<<1, 1>>>((int*)0), once<7><<<1, 1>>>(0);
      })");
    const Finished done = toofast("check k.cu --format json " + flags);
    return done.status == 2 ? done.err : done.result().at("name").get<std::string>();
  }

  std::string kernel(const std::string& name) {
    return chosen("--grid 1 --block 32 --kernel '" + name + "'");
  }
};

TEST_F(CudaChoice, ANameMayLeaveOutWhatIsUnique) {
  EXPECT_EQ(kernel("ones"), "blas::ones");
  EXPECT_EQ(kernel("once"), "once<7>");
  EXPECT_EQ(kernel("fill< 4 >"), "blas::fill< 4 >");
  EXPECT_EQ(kernel("twin(int*)"), "twin(int *)");
}

TEST_F(CudaChoice, ATemplateMayBeTheReference) {
  EXPECT_EQ(chosen("--grid 1 --block 32 --kernel ones --reference 'fill<1>'"), "blas::ones");
}

TEST_F(CudaChoice, SaysWhatANameLacks) {
  EXPECT_EQ(
      kernel("fill"),
      "toofast: error: --kernel: k.cu has 2 kernels called 'fill'; name one in full, in quotes\n"
      "  kernels:\n    blas::fill<1, float>\n    blas::fill<2, int>\n");
  EXPECT_EQ(
      kernel("never"),
      "toofast: error: kernel never of k.cu is a template <int N>; name it with its arguments, as "
      "'never<...>'\n");
  EXPECT_THAT(kernel("never<float>"), testing::HasSubstr("note: never is a template <int N>\n"));
}

TEST_F(CudaChoice, AKernelBesideAnUnusedTemplateNeedsNoName) {
  write("k.cu", "template <int N> __global__ void t(int* p) {}\n__global__ void plain(int* p) {}");
  EXPECT_EQ(toofast("check k.cu --grid 1 --block 1 --format json").result()["name"], "plain");
}

TEST_F(CudaChoice, ALaunchPastCudasLimitsFails) {
  write("k.cu", "__global__ void k() {}\n__global__ void __launch_bounds__(64) narrow() {}");
  const auto objection = [&](const std::string& flags) -> std::string {
    const nlohmann::json result = toofast("check k.cu --format json --kernel " + flags).result();
    return result["verdict"] == "wrong" ? result["findings"][0]["message"] : result["verdict"];
  };
  EXPECT_EQ(objection("narrow --grid 1 --block 128"),
            "no GPU accepts this launch of `narrow`: a block has 128 threads, and its "
            "__launch_bounds__ allow 64");
  EXPECT_EQ(objection("k --grid 1 --block 64,32"),
            "no GPU accepts this launch of `k`: a block has 2,048 threads, and CUDA allows 1,024");
  EXPECT_EQ(objection("k --grid 1,65536 --block 1"),
            "no GPU accepts this launch of `k`: gridDim.y is 65,536, and CUDA allows 65,535");
  EXPECT_EQ(objection("k --grid 1,65535 --block 1,1,64"), "plausible");
}

}  // namespace
}  // namespace toofast
