#include <fmt/format.h>

#include "analyzer/rules/facts.hpp"
#include "analyzer/rules/rule.hpp"

// The rules about a launch that went wrong on the device.
namespace toofast {
namespace {

bool failed_on_device(const Evidence& evidence, DeviceFailure::Kind kind) {
  return evidence.failure && evidence.failure->kind == kind;
}

void report_failure(const Evidence& evidence, std::string message, std::string help,
                    Outcome& outcome) {
  Finding& finding = outcome.report(Severity::Error, std::move(message));
  if (!evidence.failure->detail.empty()) finding.notes.push_back(evidence.failure->detail);
  finding.help = std::move(help);
}

}  // namespace

void device_timeout(const Evidence& evidence, Outcome& outcome) {
  if (!failed_on_device(evidence, DeviceFailure::Kind::Timeout)) return;
  report_failure(evidence, "the kernel did not end on the device",
                 "if it is only slow, raise --timeout", outcome);
}

void kernel_crash(const Evidence& evidence, Outcome& outcome) {
  if (!failed_on_device(evidence, DeviceFailure::Kind::Crash)) return;
  report_failure(evidence, "the kernel took the driver down",
                 "give every buffer its real length with --buffer, so that its end is checked",
                 outcome);
}

void device_refusal(const Evidence& evidence, Outcome& outcome) {
  if (!failed_on_device(evidence, DeviceFailure::Kind::FailedLaunch)) return;
  const Vocabulary& words = words_for(evidence);
  report_failure(evidence, "the launch returned an error, so any time for it is not the kernel's",
                 fmt::format("hold the {} size and the {} against the device's limits", words.group,
                             words.local_memory),
                 outcome);
}

}  // namespace toofast
