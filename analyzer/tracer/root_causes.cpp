#include "analyzer/tracer/root_causes.hpp"

#include <algorithm>
#include <set>

namespace toofast {
namespace {

std::set<Location> lines_of(const Fault& fault) {
  std::set<Location> lines{{fault.witness.where.file, fault.witness.where.line}};
  if (fault.other) lines.insert({fault.other->where.file, fault.other->where.line});
  return lines;
}

bool follows_from(const Fault& fault, const Fault& cause) {
  using enum Fault::Kind;
  // After a divergent barrier nothing is ordered as its author meant.
  if (cause.kind == Divergence) return fault.kind != OutOfBounds && !fault.cuts_short();
  if (cause.array != fault.array) return false;
  // A misaligned store writes nothing.
  if (cause.detail == Fault::Detail::Misaligned) return fault.kind == UninitializedRead;
  if (cause.kind != Race) return false;
  // A read that comes too early for want of a barrier also finds nothing written.
  return fault.kind == UninitializedRead ||
         ((fault.kind == SameValueRace || fault.kind == SharedVector ||
           fault.kind == UnfencedRead) &&
          lines_of(fault) == lines_of(cause));
}

}  // namespace

std::vector<Fault> root_causes(const std::vector<Fault>& faults) {
  std::vector<Fault> causes;
  for (const Fault& fault : faults) {
    if (std::ranges::any_of(faults, [&](const Fault& cause) { return follows_from(fault, cause); }))
      continue;
    const auto twin = std::ranges::find_if(causes, [&](const Fault& cause) {
      if (cause.kind != fault.kind || cause.array != fault.array) return false;
      // A launch that gives no dynamic shared memory at all is one mistake, on however many lines.
      const bool has_no_memory = cause.detail == Fault::Detail::DynamicShared && cause.count == 0;
      return has_no_memory || lines_of(cause) == lines_of(fault);
    });
    if (twin == causes.end()) {
      causes.push_back(fault);
    } else {
      twin->occurrences += fault.occurrences;
    }
  }
  return causes;
}

}  // namespace toofast
