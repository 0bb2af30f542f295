#include "analyzer/rules/address_patterns.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace toofast {
namespace {

RC_GTEST_PROP(AddressPatterns, KeepEveryOffset, (const std::vector<uint8_t>& seeds)) {
  RC_PRE(!seeds.empty());
  Trace trace{.buffers = {{"in"}}, .sites = {Site{}}};
  for (const uint8_t seed : seeds) trace.sites[0].first_offsets.emplace_back(seed % 3, seed % 4);
  std::vector<std::vector<uint64_t>> unfolded(seeds.size());
  const std::vector<AddressPattern> patterns = address_patterns(trace, {});
  for (const AddressRun& run : patterns.at(0).runs) {
    for (uint32_t i = 0; i < run.items; i++) {
      unfolded.at(run.first_item + i).push_back(run.offset + i * run.stride);
    }
  }
  RC_ASSERT(unfolded == trace.sites[0].first_offsets);
}

TEST(AddressPatterns, PreferAccusedLinesAndThenBusyOnes) {
  Trace trace{.buffers = {{"in"}}};
  for (unsigned line = 1; line <= 8; line++) {
    trace.sites.push_back({.where = {"k.cl", line}, .traffic = {line}, .first_offsets = {{0}}});
  }
  const std::vector<Finding> findings{{.labels = {{{"k.cl", 1}}}}};
  std::vector<unsigned> lines;
  for (const AddressPattern& pattern : address_patterns(trace, findings)) {
    lines.push_back(pattern.where.line);
  }
  EXPECT_EQ(lines, (std::vector<unsigned>{1, 4, 5, 6, 7, 8}));
}

}  // namespace
}  // namespace toofast
