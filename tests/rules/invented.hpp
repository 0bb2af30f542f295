#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "analyzer/rules/judge.hpp"

// Evidence as a tracer might give it, for a device of 100 GB/s with 1 MB of cache.
namespace toofast {

constexpr uint64_t kMB = 1'000'000;

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Invented {
 public:
  Invented() {
    evidence.name = "kernel";
    evidence.limits.bytes_per_second = Limit{.value = 100e9};
    evidence.limits.cache_bytes = Limit{.value = 1e6, .what = "L2"};
    evidence.limits.fp32_per_second = Limit{.value = 1e12};
    evidence.plan = Plan{.kernels = {Kernel{}}, .launches = {Launch{}}};
    evidence.trace = Trace{.work_items = 1000};
  }

  /// The reference holds until the next access is added.
  Site& access(Direction direction, const std::string& name, unsigned line, uint64_t requested,
               uint64_t executed, uint64_t distinct) {
    Trace& trace = *evidence.trace;
    const size_t index =
        std::ranges::find(trace.buffers, name, &BufferTrace::name) - trace.buffers.begin();
    if (index == trace.buffers.size()) {
      const Type element = scalar_type(Scalar::F32);
      trace.buffers.push_back({.name = name, .element = element, .count = distinct / 4});
      evidence.plan->buffers.push_back({.name = name, .element = element});
    }
    BufferTrace& buffer = trace.buffers[index];
    Traffic& stream = direction == Direction::Load ? buffer.loads : buffer.stores;
    for (Traffic* sum : {&trace.traffic, &buffer.total, &stream}) {
      sum->requested += requested;
      sum->executed += executed;
      sum->distinct += distinct;
      sum->working_set += distinct;
    }
    return trace.sites.emplace_back(Site{.where = {"k.cl", line, 1},
                                         .buffer = index,
                                         .direction = direction,
                                         .width = 4,
                                         .traffic = {requested, executed, distinct, distinct}});
  }
  Site& load(const std::string& name, unsigned line, uint64_t requested, uint64_t executed,
             uint64_t distinct) {
    return access(Direction::Load, name, line, requested, executed, distinct);
  }
  Site& read(const std::string& name, uint64_t bytes) { return load(name, 1, bytes, bytes, bytes); }
  Site& write(const std::string& name, uint64_t bytes) {
    return access(Direction::Store, name, 2, bytes, bytes, bytes);
  }

  /// By default so slow that no limit is near.
  Invented& claim(uint64_t bytes, double seconds = 1) {
    evidence.claim.bytes = bytes;
    evidence.claim.seconds = seconds;
    evidence.claim.bytes_per_second = bytes / seconds;
    return *this;
  }

  Result result() const { return judge(evidence); }
  Verdict verdict() const { return result().verdict; }

  /// Each as "error uniform-load:9".
  std::vector<std::string> findings() const {
    static constexpr std::array kSeverities{"error ", "warning ", "note "};
    std::vector<std::string> found;
    for (const Finding& finding : result().findings) {
      found.push_back(kSeverities.at(static_cast<size_t>(finding.severity)) + finding.rule);
      if (finding.labels.empty()) continue;
      found.back() += ":" + std::to_string(finding.labels.front().where.line);
    }
    return found;
  }

  Evidence evidence;
};

/// An honest kernel that moves twice `bytes`.
inline Invented copy_of(uint64_t bytes) {
  Invented kernel;
  kernel.read("in", bytes);
  kernel.write("out", bytes);
  return kernel;
}

}  // namespace toofast
