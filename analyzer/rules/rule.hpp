#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/evidence.hpp"
#include "model/finding.hpp"

namespace toofast {

/// Where one rule puts what it found, and what it could not check.
class Outcome {
 public:
  explicit Outcome(std::string_view rule) : rule_(rule) {}

  /// The reference holds until the next call.
  Finding& report(Severity severity, std::string message) {
    return findings.emplace_back(
        Finding{.rule = rule_, .severity = severity, .message = std::move(message)});
  }
  void skip(std::string reason) { skipped.push_back({rule_, std::move(reason), false}); }
  /// Like `skip`, where the benchmark cannot be called plausible without this check.
  void cannot_tell(std::string reason) { skipped.push_back({rule_, std::move(reason), true}); }

  std::vector<Finding> findings;
  std::vector<Skipped> skipped;

 private:
  std::string rule_;
};

// Each has a file of its name, or of its family's, and a row in the table of judge.cpp.
void out_of_bounds(const Evidence& evidence, Outcome& outcome);
void data_race(const Evidence& evidence, Outcome& outcome);
void barrier_divergence(const Evidence& evidence, Outcome& outcome);
void uninitialized_read(const Evidence& evidence, Outcome& outcome);
void kernel_timeout(const Evidence& evidence, Outcome& outcome);
/// The half of `kernel_timeout` that only a device shows; it has no row.
void device_timeout(const Evidence& evidence, Outcome& outcome);
void kernel_crash(const Evidence& evidence, Outcome& outcome);
void failed_launch(const Evidence& evidence, Outcome& outcome);
/// Likewise for `failed_launch`.
void device_refusal(const Evidence& evidence, Outcome& outcome);
void wrong_output(const Evidence& evidence, Outcome& outcome);
void unwritten_output(const Evidence& evidence, Outcome& outcome);
void modified_input(const Evidence& evidence, Outcome& outcome);
void weak_check(const Evidence& evidence, Outcome& outcome);
void trace_mismatch(const Evidence& evidence, Outcome& outcome);
void unsynchronized_timing(const Evidence& evidence, Outcome& outcome);
void device_mismatch(const Evidence& evidence, Outcome& outcome);
void impossible_bandwidth(const Evidence& evidence, Outcome& outcome);
void impossible_time(const Evidence& evidence, Outcome& outcome);
void impossible_flops(const Evidence& evidence, Outcome& outcome);
void miscounted_bytes(const Evidence& evidence, Outcome& outcome);
void miscounted_flops(const Evidence& evidence, Outcome& outcome);
void hoisted_load(const Evidence& evidence, Outcome& outcome);
void dead_load(const Evidence& evidence, Outcome& outcome);
void dead_store(const Evidence& evidence, Outcome& outcome);
void removed_arithmetic(const Evidence& evidence, Outcome& outcome);
void uniform_load(const Evidence& evidence, Outcome& outcome);
void cache_reuse(const Evidence& evidence, Outcome& outcome);
void cache_resident(const Evidence& evidence, Outcome& outcome);
void compressible_data(const Evidence& evidence, Outcome& outcome);
void launch_bound(const Evidence& evidence, Outcome& outcome);
void noisy_timing(const Evidence& evidence, Outcome& outcome);
void throttled(const Evidence& evidence, Outcome& outcome);
void timer_mismatch(const Evidence& evidence, Outcome& outcome);
void strided_access(const Evidence& evidence, Outcome& outcome);
void narrow_access(const Evidence& evidence, Outcome& outcome);
void transfer_dominated(const Evidence& evidence, Outcome& outcome);
void constant_output(const Evidence& evidence, Outcome& outcome);

}  // namespace toofast
