#include "cli/plan/zero_copy.hpp"

#include <algorithm>

#include "cli/plan/planner.hpp"

namespace toofast {
namespace {

/// Below this share of the traffic, the device's own buffers decide whether a cache serves it.
constexpr double kDecisiveShare = 0.5;

/// Of the requested bytes. Without a trace it might be all of them.
double zero_copy_share(const Evidence& evidence) {
  const std::vector<Buffer>& buffers = evidence.plan->buffers;
  if (std::ranges::none_of(buffers, &Buffer::zero_copy)) return 0;
  if (!evidence.trace) return 1;
  double mapped = 0;
  double all = 0;
  for (size_t i = 0; i < buffers.size(); ++i) {
    const BufferTrace& traced = evidence.trace->buffers[i];
    const auto bytes = static_cast<double>(traced.loads.requested + traced.stores.requested);
    all += bytes;
    if (buffers[i].zero_copy) mapped += bytes;
  }
  return all > 0 ? mapped / all : 0;
}

bool is_slower_cold(const Known<Timing>& timing) {
  return timing && timing->interval && timing->cold && timing->cold->interval &&
         timing->cold->interval->low > timing->interval->high;
}

bool is_withdrawable(const Known<Limit>& limit) { return limit && limit->origin != Origin::User; }

}  // namespace

void mark_zero_copy(const Benchmark& benchmark, Plan& plan) {
  for (const Setting& name : benchmark.zero_copy) {
    plan.buffers[&buffer_named({name.text, name}, plan) - plan.buffers.data()].zero_copy = true;
  }
}

void withdraw_unsure_limits(Evidence& evidence) {
  Limits& limits = evidence.limits;
  if (!evidence.plan || limits.is_cpu) return;
  const double share = zero_copy_share(evidence);
  const double rate = evidence.claim.bytes_per_second.value_or(0);
  Known<Limit>& peak = limits.bytes_per_second;
  if (is_withdrawable(peak) && rate > peak->value && rate * (1 - share) <= peak->value) {
    peak = Missing{
        "the rate is above the device's peak, but zero-copy buffers may lie in the "
        "host's memory; --peak gives the limit"};
  }
  if (is_withdrawable(limits.cache_bytes) && share >= kDecisiveShare &&
      !is_slower_cold(evidence.timing)) {
    limits.cache_bytes =
        Missing{"zero-copy buffers may bypass the device's cache; --cache says that they do not"};
  }
}

}  // namespace toofast
