#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace toofast {

/// A set of bytes of one buffer, as a bit for each granule.
class Footprint {
 public:
  /// Adds the granules of 2^shift bytes whose bits are set. No shift here is over 6.
  void add(std::span<const uint64_t> bits, uint32_t shift);
  void add(const Footprint& other) { add(other.bits_, other.shift_); }

  uint64_t bytes() const;
  /// One past the last byte.
  uint64_t end() const;
  bool contains(uint64_t offset) const;
  /// The same set, widened to whole blocks of 2^shift bytes.
  Footprint widened(uint32_t shift) const;
  /// The blocks of 2^shift bytes of which the set holds some bytes, but not all.
  Footprint partly_covered(uint32_t shift) const;

 private:
  std::vector<uint64_t> bits_;  ///< the last word is never zero
  uint32_t shift_ = 0;
};

}  // namespace toofast
