#include <fmt/format.h>

#include "analyzer/rules/facts.hpp"
#include "analyzer/rules/rule.hpp"

namespace toofast {

void constant_output(const Evidence& evidence, Outcome& outcome) {
  const Trace* trace = counted_trace(evidence);
  if (!trace) return;
  for (size_t i = 0; i < trace->buffers.size(); i++) {
    const BufferTrace& buffer = trace->buffers[i];
    if (!buffer.constant_output) continue;
    Finding& finding = outcome.report(
        Severity::Note, fmt::format("every element written to `{}` is the same", buffer.name));
    for (const Site& site : trace->sites) {
      if (site.buffer == i && site.direction == Direction::Store) {
        finding.labels = {{site.where, "always " + *buffer.constant_output}};
      }
    }
    finding.help = fmt::format(
        "unless `{}` is meant to be filled, make the value depend on the {} and on varied "
        "input: a check of this output cannot see a wrong index",
        buffer.name, words_for(evidence).item);
  }
}

}  // namespace toofast
