#include "model/footprint.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace toofast {
namespace {

constexpr uint64_t low_bits(uint64_t count) {
  return count == 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

/// Each bit becomes 2^steps bits.
std::vector<uint64_t> refine(std::span<const uint64_t> bits, uint32_t steps) {
  std::vector<uint64_t> fine(bits.size() << steps);
  for (size_t word = 0; word < bits.size(); ++word) {
    for (uint64_t rest = bits[word]; rest != 0; rest &= rest - 1) {
      const uint64_t first = (word * 64 + std::countr_zero(rest)) << steps;
      fine[first / 64] |= low_bits(uint64_t{1} << steps) << (first % 64);
    }
  }
  return fine;
}

/// Each 2^steps bits become one, in the low end of the result.
uint64_t coarsen(uint64_t word, uint32_t steps) {
  if (word == ~uint64_t{0}) return low_bits(64 >> steps);
  uint64_t coarse = 0;
  while (word != 0) {
    const uint32_t block = std::countr_zero(word) >> steps;
    coarse |= uint64_t{1} << block;
    word &= ~low_bits(uint64_t{block + 1} << steps);
  }
  return coarse;
}

}  // namespace

void Footprint::add(std::span<const uint64_t> bits, uint32_t shift) {
  while (!bits.empty() && bits.back() == 0) bits = bits.first(bits.size() - 1);
  if (bits.empty()) return;
  if (bits_.empty()) {
    bits_.assign(bits.begin(), bits.end());
    shift_ = shift;
  } else if (shift > shift_) {
    add(refine(bits, shift - shift_), shift_);
  } else if (shift < shift_) {
    const Footprint coarse = std::exchange(*this, {});
    add(bits, shift);
    add(coarse);
  } else {
    bits_.resize(std::max(bits_.size(), bits.size()));
    for (size_t word = 0; word < bits.size(); ++word) bits_[word] |= bits[word];
  }
}

uint64_t Footprint::bytes() const {
  uint64_t granules = 0;
  for (const uint64_t word : bits_) granules += std::popcount(word);
  return granules << shift_;
}

uint64_t Footprint::end() const {
  return bits_.empty() ? 0 : (bits_.size() * 64 - std::countl_zero(bits_.back())) << shift_;
}

bool Footprint::contains(uint64_t offset) const {
  const uint64_t granule = offset >> shift_;
  return granule / 64 < bits_.size() && (bits_[granule / 64] >> (granule % 64) & 1) != 0;
}

Footprint Footprint::widened(uint32_t shift) const {
  if (shift <= shift_ || bits_.empty()) return *this;
  const uint32_t steps = shift - shift_;
  Footprint wide;
  wide.shift_ = shift;
  wide.bits_.resize(((bits_.size() - 1) >> steps) + 1);
  for (size_t word = 0; word < bits_.size(); ++word) {
    wide.bits_[word >> steps] |= coarsen(bits_[word], steps) << ((word * 64 >> steps) % 64);
  }
  return wide;
}

Footprint Footprint::partly_covered(uint32_t shift) const {
  if (shift <= shift_) return {};
  Footprint gaps = *this;
  for (uint64_t& word : gaps.bits_) word = ~word;
  gaps = gaps.widened(shift);
  const Footprint touched = widened(shift);
  for (size_t word = 0; word < gaps.bits_.size(); ++word) gaps.bits_[word] &= touched.bits_[word];
  Footprint partly;
  partly.add(gaps);
  return partly;
}

}  // namespace toofast
