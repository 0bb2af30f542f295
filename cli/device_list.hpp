#pragma once

#include <span>
#include <string>
#include <vector>

#include "analyzer/catalogue/catalogue.hpp"
#include "formats/report.hpp"
#include "model/known.hpp"
#include "runner/device.hpp"

namespace toofast {

struct LocalDevice {
  DeviceInfo info;
  Limits limits;
};

/// What `devices` prints.
std::string render_devices(const Known<std::vector<LocalDevice>>& local,
                           std::span<const CatalogueEntry> entries, Format format);

}  // namespace toofast
