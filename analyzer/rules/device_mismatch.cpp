#include <fmt/format.h>

#include "analyzer/rules/rule.hpp"

namespace toofast {

void device_mismatch(const Evidence& evidence, Outcome& outcome) {
  if (!evidence.provenance || !evidence.provenance->other_device) return;
  outcome
      .report(Severity::Warning, fmt::format("the file names {}, but the limits are those of {}",
                                             evidence.provenance->device, evidence.limits.device))
      .help = "leave out --device to hold the figures against the device that gave them";
}

}  // namespace toofast
