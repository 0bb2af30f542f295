#pragma once

#include <span>

#include "analyzer/compiler/host/kernel_map.hpp"
#include "analyzer/tracer/context.hpp"

namespace toofast {

/// The lanes of one warp while all are stopped. They do not run in lock step, and meet only in
/// shuffles, votes, `__syncwarp` and `__activemask`.
class Warp {
 public:
  Warp(std::span<const Item> group, size_t first, const KernelMap& map);

  const Stop& stop_of(uint32_t lane) const { return map_.stops[items_[lane].stop]; }
  /// The lanes that have exited, or that the block is too small to have. None waits for them.
  uint32_t absent() const { return absent_; }
  /// The lanes that `lane` still waits for.
  uint32_t awaited_by(uint32_t lane) const;
  /// Some lanes that wait for no others, or 0.
  uint32_t complete_meeting() const;

 private:
  uint32_t met_by(uint32_t lane) const;

  std::span<const Item> items_;
  const KernelMap& map_;
  uint32_t absent_ = kAllLanes;
};

}  // namespace toofast
