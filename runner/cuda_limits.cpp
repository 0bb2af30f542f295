#include <fmt/core.h>

#include "runner/hardware.hpp"
#include "runner/nvidia_library.hpp"

namespace toofast {
namespace {

/// The values of `CUdevice_attribute`, which are part of the driver's ABI.
enum class CudaAttribute : int {
  CoreKilohertz = 13,
  Multiprocessors = 16,
  MemoryKilohertz = 36,
  BusBits = 37,
  L2Bytes = 38,
  Major = 75,
  Minor = 76,
};

template <typename... Args>
bool call_cuda(const char* name, Args... args) {
  static const NvidiaLibrary cuda("libcuda.so.1");
  return cuda.call(name, args...);
}

/// CUDA and OpenCL need not number the same GPUs alike.
std::optional<int> cuda_device(const DeviceUuid& uuid) {
  if (!call_cuda("cuInit", 0U)) return std::nullopt;
  for (int ordinal = 0, device = 0; call_cuda("cuDeviceGet", &device, ordinal); ++ordinal) {
    DeviceUuid own{};
    if (call_cuda("cuDeviceGetUuid_v2", &own, device) && own == uuid) return device;
  }
  return std::nullopt;
}

/// From the table of arithmetic throughput in the CUDA programming guide.
int fp32_lanes(int major, int minor) {
  if (major == 3) return 192;
  return major == 7 || ((major == 6 || major == 8) && minor == 0) ? 64 : 128;
}

}  // namespace

void add_cuda_limits(const DeviceUuid& uuid, DeviceInfo& device) {
  using enum CudaAttribute;
  const std::optional<int> handle = cuda_device(uuid);
  if (!handle) return;
  const auto get = [&](CudaAttribute attribute) {
    int value = 0;
    call_cuda("cuDeviceGetAttribute", &value, attribute, *handle);
    return value;
  };
  const auto stated = [](double value, std::string what) -> std::optional<Limit> {
    if (value <= 0) return std::nullopt;
    return Limit{.value = value, .origin = Origin::Driver, .what = std::move(what)};
  };
  // Two transfers for each clock of the memory, and two operations for each multiply-add.
  device.bytes_per_second =
      stated(2e3 * get(MemoryKilohertz) * get(BusBits) / 8,
             fmt::format("{}-bit at {} MHz", get(BusBits), get(MemoryKilohertz) / 1000));
  device.architecture = fmt::format("sm_{}{}", get(Major), get(Minor));
  device.cache_bytes = stated(get(L2Bytes), "L2");
  device.fp32_per_second = stated(
      2e3 * get(CoreKilohertz) * get(Multiprocessors) * fp32_lanes(get(Major), get(Minor)), "FP32");
}

}  // namespace toofast
