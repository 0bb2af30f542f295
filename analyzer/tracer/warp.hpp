#pragma once

#include <span>

#include "analyzer/compiler/host/kernel_map.hpp"
#include "analyzer/tracer/context.hpp"

namespace toofast {

/// The lanes of one warp while all are stopped. They do not run in lock step, and meet only in
/// shuffles, votes and `__syncwarp`.
class Warp {
 public:
  Warp(std::span<const Item> group, size_t first, const KernelMap& map);

  Stop::Kind kind_at(uint32_t lane) const { return map_.stops[items_[lane].stop].kind; }
  /// The lanes that `lane` still waits for.
  uint32_t awaited_by(uint32_t lane) const;
  /// Some lanes that wait for no others, or 0.
  uint32_t complete_meeting() const;

 private:
  uint32_t met_by(uint32_t lane) const;

  std::span<const Item> items_;
  const KernelMap& map_;
};

}  // namespace toofast
