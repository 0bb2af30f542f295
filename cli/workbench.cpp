#include "cli/workbench.hpp"

#include <utility>

#include "analyzer/catalogue/catalogue.hpp"

namespace toofast {

Workbench::Workbench(const DeviceSettings& settings, bool local, uint64_t buffer_bytes)
    : room_{buffer_bytes} {
  if (!local) {
    limits_ = stated_limits(settings);
    return;
  }
  const DeviceInfo& info = device_.emplace(settings.name ? settings.name->text : "").info();
  limits_ = with_overrides(known_limits(info), settings);
  room_.group = {info.max_group_size, info.max_local_size};
}

const Program& Workbench::compiled(const Source& source) {
  if (device_ && source.is_cuda()) {
    throw InputError("{}: 'run' takes only OpenCL kernels; 'check' traces CUDA without a device",
                     source.file.string());
  }
  for (const auto& [known, program] : programs_) {
    if (known == source) return program;
  }
  return programs_
      .emplace_back(source, compile(source, device_ ? device_->info().dialect : Dialect{}))
      .second;
}

void Workbench::find_ceiling() {
  if (limits_.bytes_per_second || std::exchange(ceiling_sought_, true)) return;
  limits_.bytes_per_second = device_->limits().bytes_per_second;
}

void Workbench::confirm_ceiling() {
  if (std::exchange(ceiling_confirmed_, true)) return;
  limits_.bytes_per_second = device_->measure_ceiling();
}

}  // namespace toofast
