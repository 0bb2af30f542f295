#include <fmt/format.h>

#include "analyzer/rules/facts.hpp"
#include "analyzer/rules/gap.hpp"
#include "analyzer/rules/vendor.hpp"

namespace toofast {

void hoisted_load(const Evidence& evidence, Outcome& outcome) {
  for (const Culprit& culprit : find_culprits(evidence, Cause::Hoisted)) {
    const bool lifted = culprit.site().removal == Removal::Hoisted;
    Finding& finding = accuse(
        culprit,
        lifted ? fmt::format("the optimizer lifts the load of {} out of its loop", culprit.buffers)
               : fmt::format("the optimizer merges repeated loads of {}", culprit.buffers),
        fmt::format("{}; {}", describe_removal(culprit),
                    lifted ? "the address is the same in every iteration"
                           : "the value is already in a register"),
        outcome);
    if (culprit.severity == Severity::Note) continue;
    finding.help = fmt::format(
        "read another element of {} each time, by adding a multiple of {} to the "
        "index; `volatile` would keep the loads, but a cache would serve them",
        culprit.buffers, words_for(evidence).global_size);
  }
  note_kept_accesses(evidence, Cause::Hoisted, outcome);
}

}  // namespace toofast
