#include <fmt/format.h>

#include "analyzer/rules/facts.hpp"
#include "analyzer/rules/gap.hpp"
#include "model/quantity.hpp"

namespace toofast {

void dead_load(const Evidence& evidence, Outcome& outcome) {
  for (const Culprit& culprit : find_culprits(evidence, Cause::DeadLoad)) {
    const uint64_t left = excess_over(culprit.traffic.requested, culprit.surplus);
    Finding& finding = accuse(
        culprit,
        left == 0 ? fmt::format("the value loaded from {} is never used", culprit.buffers)
                  : fmt::format("part of what is loaded from {} is never used", culprit.buffers),
        fmt::format("requests {} and executes {}", format_bytes(culprit.traffic.requested),
                    left == 0 ? "none" : format_bytes(left)),
        outcome);
    if (culprit.severity == Severity::Note) continue;
    finding.help =
        fmt::format("make the output depend on every value from {}, or take {} off the claim",
                    culprit.buffers, format_bytes(culprit.surplus));
  }
}

}  // namespace toofast
