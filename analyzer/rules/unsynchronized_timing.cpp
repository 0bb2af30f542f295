#include <fmt/format.h>

#include "analyzer/rules/facts.hpp"
#include "analyzer/rules/rule.hpp"
#include "model/quantity.hpp"

namespace toofast {

void unsynchronized_timing(const Evidence& evidence, Outcome& outcome) {
  if (!evidence.stopwatch) return;
  const Stopwatch& seen = *evidence.stopwatch;
  const uint64_t unexcused = excess_over(seen.stopped_early, seen.overlapped);
  if (seen.reads_events || unexcused == 0) return;
  // Among launches that are mostly timed well, an early read more likely serves a log.
  if (unexcused < seen.overlapped + seen.synchronized) return;

  Finding& finding = outcome.report(
      Severity::Error, "the program stops its clock while the kernel is still running");
  finding.notes.push_back(fmt::format(
      "it did so for {} of {} launch{}, after {}{}", format_count(unexcused),
      format_count(seen.launches), seen.launches == 1 ? "" : "es",
      format_seconds(seen.clocked_seconds),
      seen.kernel_seconds ? "; the kernel takes " + format_seconds(*seen.kernel_seconds) : ""));
  finding.help =
      "a launch only joins a queue: call clFinish before the second clock read, or time the "
      "launch by its event";
}

}  // namespace toofast
