#include "analyzer/tracer/race_detector.hpp"

#include <algorithm>

namespace toofast {
namespace {

/// Pairs that may meet in any order: readers, and the two ends of a deliberate hand-over.
bool may_overlap(const Access& a, const Access& b) {
  const auto signals = [](const Access& one, const Access& other) {
    return (one.atomic && (other.atomic || other.is_volatile || other.polls)) ||
           (one.polls && other.is_volatile);
  };
  return (!a.stores && !b.stores) || signals(a, b) || signals(b, a);
}

}  // namespace

struct RaceDetector::Visit {
  Actor actor;
  const Access& access;
  Stamp stamp;
  Space space;

  /// Local memory is reused, so a stamp may stem from a group that has ended.
  bool counts(const Stamp& earlier) const {
    return earlier.time > (space == Space::Local ? actor.group->start : 0);
  }
};

RaceDetector::RaceDetector(std::span<const Access> accesses, uint64_t groups, uint64_t group_size)
    : accesses_(accesses),
      group_size_(group_size),
      has_atomics_(std::ranges::any_of(accesses, &Access::atomic)),
      item_clocks_(groups * group_size * sizeof(ItemClock)),
      group_releases_(groups * sizeof(uint64_t)) {}

void RaceDetector::start_group(GroupClock& group) { group = {.start = ++now_}; }

void RaceDetector::pass_barrier(GroupClock& group, uint32_t fence_flags) {
  group.barrier = ++now_;
  if ((fence_flags & kLocalFence) != 0) group.local_fence = now_;
  if ((fence_flags & kGlobalFence) != 0) group.global_fence = now_;
  group.shared_acquired = group.acquired;
}

void RaceDetector::pass_warp_barrier(Actor first, uint32_t lanes) {
  first.group->lanes.resize(round_up(group_size_, kWaveSize));
  auto* const seen = &first.group->lanes[first.item % group_size_];
  ItemClock* const clocks = item_clocks_.data<ItemClock>() + first.item;
  std::array<uint64_t, kWaveSize> merged{};
  uint64_t acquired = 0;
  ++now_;
  for_lanes(lanes, [&](uint32_t lane) {
    std::ranges::transform(merged, seen[lane], merged.begin(), std::ranges::max);
    merged[lane] = now_;
    acquired = std::max(acquired, clocks[lane].acquired);
  });
  for_lanes(lanes, [&](uint32_t lane) {
    seen[lane] = merged;
    clocks[lane].acquired = acquired;
  });
}

// One time for each work-item stands in for a vector clock: the earlier side released after its
// access, and this side has seen a release that is no older. That can excuse a race in a kernel
// that also hands data over, but never accuses a correct hand-over.
bool RaceDetector::handed_over(const Stamp& earlier, Actor actor) const {
  if (earlier.time > actor.group->acquired) return false;
  const ItemClock* clocks = item_clocks_.data<ItemClock>();
  return earlier.time <= std::max(clocks[actor.item].acquired, actor.group->shared_acquired) &&
         earlier.time <= std::max(clocks[earlier.item].released,
                                  group_releases_.data<uint64_t>()[earlier.item / group_size_]);
}

bool RaceDetector::ordered(const Stamp& earlier, const Visit& visit) const {
  if (!visit.counts(earlier) || earlier.item == visit.actor.item) return true;
  const GroupClock& group = *visit.actor.group;
  const uint64_t fence = visit.space == Space::Local ? group.local_fence : group.global_fence;
  if (earlier.time < fence && earlier.item / group_size_ == visit.actor.item / group_size_)
    return true;
  if (!group.lanes.empty()) {
    const uint64_t index = visit.actor.item % group_size_;
    const uint64_t lane = earlier.item - (visit.actor.item - index % kWaveSize);
    const bool same_warp =
        lane < kWaveSize && earlier.item / group_size_ == visit.actor.item / group_size_;
    if (same_warp && earlier.time < group.lanes[index][lane]) return true;
  }
  return handed_over(earlier, visit.actor);
}

std::optional<Conflict> RaceDetector::conflict(const Stamp& earlier, const Visit& visit,
                                               uint64_t offset) const {
  if (ordered(earlier, visit) || may_overlap(accesses_[earlier.access], visit.access)) return {};
  const bool same_group = earlier.item / group_size_ == visit.actor.item / group_size_;
  return Conflict{earlier, offset, same_group && earlier.time < visit.actor.group->barrier};
}

std::optional<Conflict> RaceDetector::conflict(const Sharers& sharers, const Visit& visit,
                                               uint64_t offset) const {
  const std::optional<Conflict> first = conflict(sharers[0], visit, offset);
  return first ? first : conflict(sharers[1], visit, offset);
}

void RaceDetector::remember(const Shadow& shadow, uint64_t granule, const Visit& visit) const {
  History& history = shadow.history(granule);
  // An atomic hides no plain write, but counts as one where it is the first.
  if (visit.access.stores && (!visit.access.atomic || !visit.counts(history.write)))
    history.write = visit.stamp;
  if (visit.access.stores && !visit.access.atomic) return;
  // Whatever would race with an access that is ordered before this one races with this one too.
  Sharers& sharers = visit.access.atomic ? shadow.sync(granule).atomics : history.reads;
  sharers[ordered(sharers[0], visit) ? 0 : 1] = visit.stamp;
}

void RaceDetector::synchronize(const Visit& visit, uint64_t& release) {
  ItemClock& clock = item_clocks_.data<ItemClock>()[visit.actor.item];
  GroupClock& group = *visit.actor.group;
  if (visit.access.loads && visit.access.value_used &&
      (visit.access.atomic || visit.access.polls)) {
    clock.acquired = std::max(clock.acquired, release);
    group.acquired = std::max(group.acquired, release);
  }
  if (visit.access.stores) {
    release = clock.released = now_;
    group_releases_.data<uint64_t>()[visit.actor.item / group_size_] = group.barrier;
    if (group.lanes.empty()) return;
    // It also releases what its warp did before their last barrier.
    const uint64_t index = visit.actor.item % group_size_;
    ItemClock* const warp = &clock - index % kWaveSize;
    for (uint32_t lane = 0; lane < kWaveSize; ++lane) {
      const uint64_t met = group.lanes[index][lane];
      if (met != 0) warp[lane].released = std::max(warp[lane].released, met);
    }
  }
}

std::optional<Conflict> RaceDetector::other_lanes(const Visit& visit, const Shadow& shadow,
                                                  uint64_t offset) const {
  const uint64_t start = offset - offset % visit.access.vector_bytes;
  for (uint64_t at = start; at < start + visit.access.vector_bytes; at += 1U << shadow.shift()) {
    if (auto found = conflict(shadow.history(at >> shadow.shift()).write, visit, at)) return found;
  }
  return {};
}

Inspection RaceDetector::inspect(Actor actor, uint32_t access, Space space, const Shadow& shadow,
                                 uint64_t offset) {
  const Visit visit{actor, accesses_[access], Stamp{++now_, access, actor.item}, space};
  const uint32_t shift = shadow.shift();
  const uint64_t first = offset >> shift;
  if (visit.access.atomic || visit.access.is_volatile)
    synchronize(visit, shadow.sync(first).release);

  // A struct may be copied with its padding, so a read is at fault only if all of it is unwritten.
  Inspection found{.uninitialized =
                       space == Space::Local && visit.access.loads &&
                       (!visit.access.stores || visit.access.value_used || visit.access.commutes)};
  for (uint64_t granule = first; granule < first + (visit.access.bytes >> shift); ++granule) {
    const History& history = shadow.history(granule);
    found.uninitialized &= !visit.counts(history.write);
    // Readers first: two writes may prove harmless, a read and a write never.
    const uint64_t at = granule << shift;
    if (!found.race && visit.access.stores) found.race = conflict(history.reads, visit, at);
    if (!found.race && has_atomics_) found.race = conflict(shadow.sync(granule).atomics, visit, at);
    if (!found.race) found.race = conflict(history.write, visit, at);
    remember(shadow, granule, visit);
  }
  if (!found.race && visit.access.vector_bytes != 0)
    found.same_vector = other_lanes(visit, shadow, offset);
  return found;
}

}  // namespace toofast
