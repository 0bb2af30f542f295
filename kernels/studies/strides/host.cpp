// The strided sum on all of the host's cores, with OpenMP.

#include <numeric>
#include <stdexcept>
#include <vector>

#include "kernels/studies/baseline.hpp"

namespace toofast::studies {
namespace {

void add(float* x, const float* y, const float* z, size_t n, size_t s) {
#pragma omp parallel for
  for (size_t i = 0; i < n; ++i) x[i * s] = y[i * s] + z[i * s];
}

double checked_add(const Counts& counts) {
  const size_t n = counts[0], s = counts[1];
  std::vector<float> x(n * s), y(n * s), z(n * s, 0.5F);
  std::iota(y.begin(), y.end(), 0);
  const double seconds = median_seconds([&] { add(x.data(), y.data(), z.data(), n, s); });
  for (size_t i = 0; i < x.size(); ++i) {
    if (x[i] != (i % s == 0 ? y[i] + z[i] : 0)) throw std::runtime_error("the sum is wrong");
  }
  return seconds;
}

}  // namespace
}  // namespace toofast::studies

int main(int argc, char** argv) {
  using namespace toofast::studies;
  return run_baseline(argc, argv, {{"add", {"SUMS", "STRIDE"}, checked_add}});
}
