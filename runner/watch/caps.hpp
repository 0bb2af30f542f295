#pragma once

#include <cstdint>

// What a recording may cost. All but the output's cap hold for each process of the program.
namespace toofast {

/// Of a larger buffer, and of every buffer once the total is reached, only a sample is kept.
constexpr uint64_t kMaxBufferBytes = uint64_t{256} << 20;
constexpr uint64_t kMaxContentsBytes = uint64_t{2} << 30;
constexpr uint64_t kSampleBytes = uint64_t{256} << 10;

/// Sets of scalar values and buffer sizes for one kernel and range. Further ones share a shape, so
/// that a loop counter does not make thousands.
constexpr unsigned kMaxVariants = 8;
constexpr unsigned kMaxShapes = 1024;

/// Room for about five million launches.
constexpr uint64_t kMaxJournalBytes = uint64_t{512} << 20;
constexpr uint64_t kMaxOutputBytes = uint64_t{16} << 20;

}  // namespace toofast
