#include "cli/claim.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "model/nearest.hpp"
#include "model/quantity.hpp"

namespace toofast {
namespace {

/// Enough for figures that were printed with three digits; less than MB is from MiB.
constexpr double kClaimRounding = 0.02;

Measures parse_measures(std::string_view text) {
  if (text == "memory") return Measures::Memory;
  if (text == "cache") return Measures::Cache;
  throw InputError("'{}' is neither 'memory' nor 'cache'", text);
}

uint64_t bytes_moved(double bytes_per_second, double seconds, const ClaimSettings& settings) {
  const double bytes = std::round(bytes_per_second * seconds);
  if (bytes >= 1 && bytes < 0x1p64) return static_cast<uint64_t>(bytes);
  throw InputError("{} {} for {} {} makes {:.3g} bytes; check their units",
                   settings.bandwidth->origin, settings.bandwidth->text, settings.time->origin,
                   settings.time->text, bytes_per_second * seconds);
}

void check_agreement(const Claim& claim, const ClaimSettings& settings) {
  const double rate = static_cast<double>(*claim.bytes) / *claim.seconds;
  if (std::abs(rate / *claim.bytes_per_second - 1) <= kClaimRounding) return;
  throw InputError("{} {} in {} {} is {}, but {} says {}; give any two", settings.bytes->origin,
                   settings.bytes->text, settings.time->origin, settings.time->text,
                   format_bandwidth(rate), settings.bandwidth->origin, settings.bandwidth->text);
}

Allowance parse_allowance(std::string_view text, std::span<const std::string> rules) {
  const size_t colon = text.find(':');
  Allowance allowance{.rule = std::string(text.substr(0, colon))};
  if (std::ranges::find(rules, allowance.rule) == rules.end()) {
    throw InputError("there is no rule '{}'; did you mean '{}'?", allowance.rule,
                     nearest_name(allowance.rule, rules));
  }
  if (colon == std::string_view::npos) return allowance;
  unsigned line = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data() + colon + 1, end, line).ptr != end || line == 0) {
    throw InputError("'{}' is not a line number", text.substr(colon + 1));
  }
  allowance.line = line;
  return allowance;
}

}  // namespace

Claim read_claim(const ClaimSettings& settings) {
  Claim claim{.bytes = read_positive(settings.bytes, parse_bytes),
              .seconds = read_positive(settings.time, parse_seconds),
              .bytes_per_second = read_positive(settings.bandwidth, parse_bandwidth),
              .working_set_bytes = read_positive(settings.working_set, parse_bytes)};
  if (settings.measures) claim.measures = settings.measures->read(parse_measures);

  if (!claim.bytes_per_second) return with_time(claim, claim.seconds);
  if (claim.bytes && claim.seconds) {
    check_agreement(claim, settings);
  } else if (claim.bytes) {
    claim.seconds = static_cast<double>(*claim.bytes) / *claim.bytes_per_second;
  } else if (claim.seconds) {
    claim.bytes = bytes_moved(*claim.bytes_per_second, *claim.seconds, settings);
  }
  return claim;
}

Claim with_time(Claim claim, std::optional<double> seconds) {
  claim.seconds = seconds;
  claim.bytes_per_second.reset();
  if (claim.bytes && seconds) claim.bytes_per_second = static_cast<double>(*claim.bytes) / *seconds;
  return claim;
}

std::vector<Allowance> read_allowances(std::span<const AllowanceSetting> settings,
                                       std::span<const std::string> rules) {
  std::vector<Allowance> allowances;
  for (const auto& [rule, reason] : settings) {
    allowances.push_back(rule.read([rules](auto& text) { return parse_allowance(text, rules); }));
    allowances.back().reason = reason;
  }
  return allowances;
}

}  // namespace toofast
