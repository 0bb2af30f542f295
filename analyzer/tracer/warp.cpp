#include "analyzer/tracer/warp.hpp"

#include <algorithm>

namespace toofast {

Warp::Warp(std::span<const Item> group, size_t first, const KernelMap& map)
    : items_(group.subspan(first, std::min<size_t>(kWaveSize, group.size() - first))), map_(map) {}

/// Lanes with one mask meet even if they wait on different branches.
uint32_t Warp::met_by(uint32_t lane) const {
  const Item& me = items_[lane];
  uint32_t met = 0;
  for (uint32_t other = 0; other < items_.size(); ++other) {
    const Item& item = items_[other];
    const bool together =
        item.stop == me.stop || (me.lanes != kAnyLanes && kind_at(other) == kind_at(lane));
    if (together && item.lanes == me.lanes) met |= 1U << other;
  }
  return met;
}

uint32_t Warp::awaited_by(uint32_t lane) const {
  uint32_t alive = 0;
  for (uint32_t other = 0; other < items_.size(); ++other) {
    if (items_[other].stop != kEndStop) alive |= 1U << other;
  }
  return items_[lane].lanes & alive & ~met_by(lane);
}

uint32_t Warp::complete_meeting() const {
  for (uint32_t lane = 0; lane < items_.size(); ++lane) {
    const bool meets =
        kind_at(lane) == Stop::Kind::Exchange || kind_at(lane) == Stop::Kind::WarpBarrier;
    if (meets && awaited_by(lane) == 0) return met_by(lane);
  }
  return 0;
}

}  // namespace toofast
