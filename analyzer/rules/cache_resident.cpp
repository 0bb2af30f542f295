#include <fmt/format.h>

#include "analyzer/rules/facts.hpp"
#include "analyzer/rules/rule.hpp"
#include "model/quantity.hpp"

namespace toofast {
namespace {

// Replacement is not strictly oldest-first, so part of a larger set still survives between
// launches. From this many times the cache, that part no longer matters.
constexpr double kClearOfCache = 4;

Severity severity_of_residence(const Claim& claim, bool fits) {
  if (!claims_bandwidth(claim) || claim.measures == Measures::Cache) return Severity::Note;
  return fits ? Severity::Error : Severity::Warning;
}

}  // namespace

void cache_resident(const Evidence& evidence, Outcome& outcome) {
  const Claim& claim = evidence.claim;
  const Trace* trace = counted_trace(evidence);
  const Known<Limit>& cache = evidence.limits.cache_bytes;
  const std::optional<uint64_t> working_set =
      trace ? trace->traffic.working_set : claim.working_set_bytes;
  if (!working_set || !cache) {
    if (!claims_bandwidth(claim) || claim.measures == Measures::Cache) return;
    outcome.skip(cache ? "the working set is not known; --working-set gives it" : cache.reason());
    return;
  }
  const double needed = kClearOfCache * cache->value;
  const bool fits = *working_set <= cache->value;
  const Severity severity = severity_of_residence(claim, fits);
  if (*working_set == 0 || *working_set >= needed) return;
  // With no figure at all, the size of the data is nobody's concern.
  if (!claims_bandwidth(claim) && !claim.seconds && !fits) return;

  Finding& finding = outcome.report(
      severity,
      fits ? fmt::format("the {} working set fits in the {}", format_capacity(*working_set),
                         describe_cache(*cache))
           : fmt::format("the {} working set is only {} times the {}, which may hold "
                         "part of it",
                         format_capacity(*working_set), format_factor(*working_set / cache->value),
                         describe_cache(*cache)));
  if (severity == Severity::Note) return;
  note_doubt(*cache, finding);
  finding.help = fmt::format("touch at least {} to measure memory, or say --measures cache",
                             format_capacity(needed));
}

}  // namespace toofast
