#include <fmt/format.h>

#include "analyzer/rules/gap.hpp"
#include "analyzer/rules/vendor.hpp"
#include "model/quantity.hpp"

namespace toofast {

void dead_load(const Evidence& evidence, Outcome& outcome) {
  for (const Culprit& culprit : find_culprits(evidence, Cause::DeadLoad)) {
    const bool wholly = culprit.surplus >= culprit.traffic.requested;
    Finding& finding = accuse(
        culprit,
        wholly ? fmt::format("the value loaded from {} is never used", culprit.buffers)
               : fmt::format("part of what is loaded from {} is never used", culprit.buffers),
        describe_removal(culprit), outcome);
    if (culprit.severity == Severity::Note) continue;
    finding.help =
        fmt::format("make the output depend on every value from {}, or take {} off the claim",
                    culprit.buffers, format_bytes(culprit.surplus));
  }
  note_kept_accesses(evidence, Cause::DeadLoad, outcome);
}

}  // namespace toofast
