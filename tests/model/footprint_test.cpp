#include "model/footprint.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>

namespace toofast {
namespace {

TEST(Footprint, AgreesWithASetOfBytes) {
  EXPECT_TRUE(rc::check([] {
    Footprint footprint;
    std::set<uint64_t> bytes;
    for (int part = *rc::gen::inRange(1, 4); part > 0; --part) {
      const uint32_t shift = *rc::gen::inRange(0U, 7U);
      std::vector<uint64_t> bits(4);
      const uint64_t first = *rc::gen::inRange<uint64_t>(0, 100);
      const uint64_t step = *rc::gen::inRange<uint64_t>(1, 9);
      for (uint64_t granule = first; granule < 200; granule += step) {
        bits[granule / 64] |= uint64_t{1} << (granule % 64);
        for (uint64_t k = 0; k < 1U << shift; ++k) bytes.insert((granule << shift) + k);
      }
      footprint.add(bits, shift);
    }
    std::set<uint64_t> lines;
    for (const uint64_t byte : bytes) lines.insert(byte / 64);
    RC_ASSERT(footprint.bytes() == bytes.size());
    RC_ASSERT(footprint.end() == *bytes.rbegin() + 1);
    RC_ASSERT(footprint.widened(6).bytes() == 64 * lines.size());
    const uint64_t probe = *rc::gen::inRange<uint64_t>(0, 20000);
    RC_ASSERT(footprint.contains(probe) == bytes.contains(probe));
  }));
}

}  // namespace
}  // namespace toofast
