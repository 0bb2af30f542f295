#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "analyzer/catalogue/device_name.hpp"
#include "model/benchmark.hpp"
#include "model/errors.hpp"
#include "runner/device.hpp"

namespace toofast {
namespace {

std::string numbered_devices(const std::vector<DeviceInfo>& devices) {
  std::vector<std::string> names;
  names.reserve(devices.size());
  for (const DeviceInfo& device : devices) {
    names.push_back(fmt::format("{} ({})", device.index, device.name));
  }
  return fmt::to_string(fmt::join(names, ", "));
}

Words device_words(const DeviceInfo& device) {
  const char* kind = device.kind == DeviceKind::Gpu   ? "gpu"
                     : device.kind == DeviceKind::Cpu ? "cpu"
                                                      : "";
  return words_of(fmt::format("{} {} {} {} {}", device.name, device.board, device.platform,
                              known_limits(device).device, kind));
}

/// A longer number is a name, such as "4090".
bool is_device_index(const std::string& wanted) {
  return wanted.size() <= 2 && wanted.find_first_not_of("0123456789") == std::string::npos;
}

DeviceInfo named_device(const std::vector<DeviceInfo>& devices, const std::string& wanted) {
  if (is_device_index(wanted)) {
    if (const size_t index = std::stoul(wanted); index < devices.size()) return devices[index];
    throw InputError("there is no local device {}; this machine has {}", wanted,
                     numbered_devices(devices));
  }
  std::vector<DeviceInfo> matches;
  std::vector<std::string> names;
  for (const DeviceInfo& device : devices) {
    if (has_all_words(device_words(device), words_of(wanted))) matches.push_back(device);
    names.push_back(device.name);
  }
  if (!matches.empty()) {
    // The shortest name, since "RTX 4060" does not mean the Ti beside it.
    return std::ranges::min(matches, {},
                            [](const DeviceInfo& device) { return words_of(device.name).size(); });
  }
  throw InputError(
      "there is no local device '{}'; the nearest is '{}'. `toofast check` judges a figure from a "
      "device that is not here",
      wanted, nearest_device_name(wanted, names));
}

}  // namespace

DeviceInfo choose_device(const std::vector<DeviceInfo>& devices, const std::string& wanted) {
  if (!wanted.empty()) return named_device(devices, wanted);
  if (const char* preset = std::getenv("TOOFAST_DEVICE"); preset != nullptr && *preset != '\0') {
    return Setting{preset, "$TOOFAST_DEVICE"}.read(
        [&](const std::string& name) { return named_device(devices, name); });
  }
  const auto gpu = std::ranges::find(devices, DeviceKind::Gpu, &DeviceInfo::kind);
  return gpu == devices.end() ? devices.at(0) : *gpu;
}

}  // namespace toofast
