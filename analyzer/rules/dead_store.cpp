#include <fmt/format.h>

#include "analyzer/rules/gap.hpp"
#include "analyzer/rules/vendor.hpp"
#include "model/quantity.hpp"

namespace toofast {

void dead_store(const Evidence& evidence, Outcome& outcome) {
  for (const Culprit& culprit : find_culprits(evidence, Cause::DeadStore)) {
    Finding& finding = accuse(
        culprit,
        fmt::format("the optimizer drops stores to {} that are overwritten or change nothing",
                    culprit.buffers),
        describe_removal(culprit), outcome);
    if (culprit.severity == Severity::Note) continue;
    finding.help = fmt::format(
        "store a new value to another element of {} each time, or take {} off the claim",
        culprit.buffers, format_bytes(culprit.surplus));
  }
  note_kept_accesses(evidence, Cause::DeadStore, outcome);
}

}  // namespace toofast
