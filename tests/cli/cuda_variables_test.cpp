#include "tests/cli/cuda_data.hpp"

namespace toofast {
namespace {

using CudaVariables = CudaData;

constexpr const char* kFilter = R"(
  static __constant__ float taps[3];
  __global__ void k(const float* in, float* out) {
    float sum = 0;
    for (int j = 0; j < TAPS; j++) sum += taps[j] * in[I + j];
    out[I] = sum;
  }
  __global__ void plain(const float* in, float* out) { out[I] = in[I] + 2 * in[I + 1] + in[I + 2]; })";

constexpr const char* kFilterInOpenCl = R"(
  kernel void twin(global const float* in, constant float* taps, global float* out) {
    size_t i = get_global_id(0);
    float sum = 0;
    for (int j = 0; j < 3; j++) sum += taps[j] * in[i + j];
    out[i] = sum;
  })";

TEST_F(CudaVariables, ATableCountsAsItsOpenClTwinDoes) {
  write_kernels(kFilter);
  write("k.cl", kFilterInOpenCl);
  const Finished cuda = check("-D TAPS=3");
  const Finished opencl = toofast("check k.cl --global 64 --local 32 --format json");
  EXPECT_EQ(cuda.result().at("traffic"), opencl.result().at("traffic"));
  EXPECT_EQ(why_skipped(cuda, "host's values"),
            "assumed random values for `taps`; --arg or --buffer sets a variable");
  EXPECT_EQ(judged("-D TAPS=4"), "wrong out-of-bounds");
}

TEST_F(CudaVariables, AReferenceInEitherLanguageGetsTheSameTable) {
  write_kernels(kFilter);
  write("k.cl", kFilterInOpenCl);
  EXPECT_EQ(judged("-D TAPS=3 --reference k.cl --build-options=--use_fast_math"), "plausible");
  EXPECT_EQ(judged("-D TAPS=2 --reference k.cl"), "wrong wrong-output");
  EXPECT_EQ(outcome(toofast("check k.cl --global 64 -D TAPS=3 --reference k.cu:k --format json")),
            "plausible");
}

TEST_F(CudaVariables, AGuessIsNotHeldAgainstAnAnswerThatWasMadeWithoutIt) {
  write_kernels(kFilter);
  EXPECT_EQ(why_skipped(check("-D TAPS=3 --reference plain"), "output"),
            "of the kernel and its reference only one reads `taps`, which the host sets; give "
            "--buffer taps=:FILL");
  EXPECT_EQ(judged("-D TAPS=3 --reference plain --arg taps=1,2,1 --save out=out.npy "
                   "--save taps=taps.npy"),
            "plausible");
  EXPECT_EQ(judged("-D TAPS=3 --expect out=out.npy"), "unknown");
  EXPECT_EQ(judged("-D TAPS=3 --expect out=out.npy --buffer taps=taps.npy"), "plausible");
  EXPECT_EQ(judged("-D TAPS=3 --expect out=out.npy --buffer taps=3:iota"), "wrong wrong-output");
}

TEST_F(CudaVariables, ASizeMustBeGiven) {
  write_kernels(R"(
    namespace grid { __constant__ struct { int width; float gain; } shape; }
    __global__ void k(float* out) { out[blockIdx.x * grid::shape.width + threadIdx.x] = grid::shape.gain * I; })");
  EXPECT_EQ(why_skipped(check(""), "trace"),
            "which memory is accessed depends on `grid::shape`, which the host sets; give --arg "
            "grid::shape=VALUE,...");
  EXPECT_EQ(judged("--arg grid::shape=32,2"), "plausible");
  EXPECT_EQ(judged("--arg grid::shape.width=8 --arg grid::shape.gain=2"), "wrong data-race");
  EXPECT_THAT(judged("--arg grid::shape.width=8"),
              testing::HasSubstr("'grid::shape' also needs grid::shape.gain"));
}

TEST_F(CudaVariables, AFaultIsReportedUnlessAGuessMayHaveCausedIt) {
  write_kernels(R"(
    __constant__ int moves[64];
    __constant__ unsigned key;
    __constant__ float rate;
    __global__ void k(float* out) { out[WHERE] = (I ^ key) * expf(I > rate ? rate : -rate); })");
  EXPECT_EQ(why_skipped(check("-D 'WHERE=moves[I]'"), "trace"),
            "it shows data-race, which may be due to what was assumed for `moves`; give --buffer "
            "moves=:FILL");
  EXPECT_EQ(judged("-D 'WHERE=moves[I]' --buffer moves=:permutation"), "plausible");
  EXPECT_EQ(judged("-D WHERE=I/2"), "wrong data-race");
}

TEST_F(CudaVariables, ACounterStartsAtZeroOrAtItsInitializer) {
  write_kernels(R"(
    __device__ unsigned next START;
    __global__ void k(int* out) { out[atomicAdd(&next, 1)] = I; })");
  EXPECT_EQ(judged("-D START= --buffer out=64"), "plausible");
  EXPECT_EQ(judged("-D START==1 --buffer out=64"), "wrong out-of-bounds");
  EXPECT_EQ(judged("-D START==1 --buffer out=64 --arg next=0"), "plausible");
}

TEST_F(CudaVariables, AVariableIsAnOutputToo) {
  write_kernels(R"(
    __managed__ int total;
    __global__ void k(const int* in) { if (I < LIMIT) atomicAdd(&total, in[I]); }
    __global__ void serial(const int* in) { if (I == 0) for (int i = 0; i < 64; i++) total += in[i]; })");
  EXPECT_EQ(judged("-D LIMIT=64 --reference serial"), "plausible");
  EXPECT_EQ(judged("-D LIMIT=60 --reference serial"), "wrong wrong-output");
}

TEST_F(CudaVariables, AReferenceKeepsItsOwnInitializer) {
  const std::string kernel = "__global__ void k(int* out) { out[I] = I * primes[I % 3]; }";
  write_kernels("__constant__ int primes[3] = {2, 3, 4};" + kernel);
  write("right.cu",
        "#define I (blockIdx.x * 32 + threadIdx.x)\n__constant__ int primes[3] = {2, 3, 5};" +
            kernel);
  EXPECT_EQ(judged("--reference right.cu"), "wrong wrong-output");
  EXPECT_EQ(judged("--reference right.cu --arg 'primes[2]=7'"), "plausible");
}

TEST_F(CudaVariables, TheDeclaredCountHolds) {
  write_kernels(kFilter);
  EXPECT_THAT(
      judged("-D TAPS=3 --buffer taps=4"),
      testing::HasSubstr(
          "--buffer taps: 'taps' is declared with 3 elements, not 4; ':FILL' needs no count"));
  EXPECT_THAT(
      judged("-D TAPS=3 --buffer tap=3 --reference plain"),
      testing::HasSubstr("kernel k has no parameter or variable 'tap'; did you mean 'taps'?"));
}

}  // namespace
}  // namespace toofast
