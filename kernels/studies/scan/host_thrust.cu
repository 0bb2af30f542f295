// Thrust's scan and compaction, by the host's clock, with the data already on the device.

#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/scan.h>

#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include "kernels/studies/baseline.hpp"
#include "kernels/studies/scan/jobs.hpp"

namespace toofast::studies {
namespace {

void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// The device that the benchmark runs on, which `toofast run` names to its baselines.
void select_device() {
  const char* name = std::getenv("TOOFAST_DEVICE");
  int count = 0;
  require(cudaGetDeviceCount(&count));
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp properties;
    require(cudaGetDeviceProperties(&properties, device));
    if (name == nullptr || std::string_view(name) == properties.name) {
      return require(cudaSetDevice(device));
    }
  }
  throw std::runtime_error("TOOFAST_DEVICE names no CUDA device");
}

std::vector<int> download(const thrust::device_vector<int>& values, size_t count) {
  std::vector<int> copy(count);
  thrust::copy_n(values.begin(), count, copy.begin());
  return copy;
}

struct IsKept {
  __device__ bool operator()(int value) const { return value != 0; }
};

}  // namespace

// Thrust's algorithms return when the device has finished.

Timed scan(const std::vector<int>& input) {
  select_device();
  const thrust::device_vector<int> in = input;
  thrust::device_vector<int> sums(input.size());
  const double seconds =
      median_seconds([&] { thrust::exclusive_scan(in.begin(), in.end(), sums.begin()); });
  return {seconds, download(sums, input.size())};
}

Timed compact(const std::vector<int>& input) {
  select_device();
  const thrust::device_vector<int> in = input;
  thrust::device_vector<int> kept(input.size());
  size_t count = 0;
  const double seconds = median_seconds([&] {
    count = thrust::copy_if(in.begin(), in.end(), kept.begin(), IsKept{}) - kept.begin();
  });
  return {seconds, download(kept, count)};
}

}  // namespace toofast::studies
