#include "analyzer/rules/allowances.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace toofast {
namespace {

constexpr const char* kUnusedAllowance = "unused-allowance";

// One manifest serves `check` and `run` on many devices. These rules come and go between runs...
constexpr auto kRulesOfTheRun = std::to_array<std::string_view>(
    {"kernel-crash", "trace-mismatch", "unsynchronized-timing", "launch-bound", "noisy-timing",
     "throttled", "timer-mismatch", "transfer-dominated"});
// ...and these between devices.
constexpr auto kRulesOfTheDevice = std::to_array<std::string_view>(
    {"kernel-timeout", "failed-launch", "device-mismatch", "impossible-bandwidth",
     "impossible-time", "impossible-flops", "cache-resident"});

bool covers(const Allowance& allowance, const Finding& finding) {
  if (allowance.rule != finding.rule) return false;
  return !allowance.line ||
         (!finding.labels.empty() && finding.labels.front().where.line == *allowance.line);
}

bool has_fired(std::string_view rule, const Result& result) {
  return std::ranges::count(result.findings, rule, &Finding::rule) > 0;
}

bool may_fire_elsewhere(const std::string& rule, const Result& result) {
  if (std::ranges::count(kRulesOfTheDevice, rule) > 0) return true;
  // Where a device's compiler keeps what LLVM removes, a cache serves those repeats instead.
  return (rule == "uniform-load" || rule == "cache-reuse") &&
         (has_fired("hoisted-load", result) || has_fired("dead-store", result));
}

/// Whether the rule's silence means anything.
bool could_fire(const std::string& rule, const Result& result) {
  if (result.sampled_share < 1 || std::ranges::count(kRulesOfTheRun, rule) > 0) return false;
  return std::ranges::none_of(result.skipped, [&](const Skipped& skipped) {
    // Most of `out-of-bounds` runs even where the end of a buffer is not known.
    return skipped.needed || (skipped.check == rule && rule != "out-of-bounds");
  });
}

}  // namespace

std::optional<std::string> reason_to_allow(std::span<const Allowance> allowances,
                                           const Finding& finding) {
  for (const Allowance& allowance : allowances) {
    if (covers(allowance, finding)) return allowance.reason;
  }
  return std::nullopt;
}

std::optional<Finding> unused_allowance(const Allowance& allowance,
                                        std::span<const Finding> findings) {
  Finding unused{
      .rule = kUnusedAllowance,
      .severity = Severity::Warning,
      .message = fmt::format("the allowance for `{}`{} matches nothing", allowance.rule,
                             allowance.line ? fmt::format(" on line {}", *allowance.line) : ""),
      .help = "remove it, or it will hide the next such finding"};
  for (const Finding& finding : findings) {
    if (covers(allowance, finding)) return std::nullopt;
    if (finding.rule != allowance.rule || finding.labels.empty() || finding.allowed) continue;
    unused.help = fmt::format("the rule fires on line {}; move it there if the code has moved",
                              finding.labels.front().where.line);
  }
  return unused;
}

void settle_allowances(const Evidence& evidence, Result& result) {
  for (const Allowance& allowance : evidence.allowances) {
    if (allowance.rule == kRegression || allowance.rule == kSuspiciousSpeedup) {
      result.gate_allowances.push_back(allowance);
    } else if (auto unused = unused_allowance(allowance, result.findings);
               unused && could_fire(allowance.rule, result)) {
      if (may_fire_elsewhere(allowance.rule, result)) {
        unused->severity = Severity::Note;
        unused->help = "keep it if another device needs it";
      }
      result.findings.push_back(std::move(*unused));
    }
  }
}

void share_allowances(std::span<Result> sweep) {
  std::map<std::string, std::set<const Result*>> unused_at;
  for (const Result& result : sweep) {
    for (const Finding& finding : result.findings) {
      if (finding.rule == kUnusedAllowance) unused_at[finding.message].insert(&result);
    }
  }
  for (Result& result : sweep) {
    std::erase_if(result.findings, [&](const Finding& finding) {
      return finding.rule == kUnusedAllowance && unused_at[finding.message].size() < sweep.size();
    });
  }
}

}  // namespace toofast
