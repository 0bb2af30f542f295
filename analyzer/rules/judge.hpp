#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/evidence.hpp"
#include "model/result.hpp"

namespace toofast {

/// Holds the evidence against every rule.
Result judge(const Evidence& evidence);

/// Remarks on the steps of one sweep, whose results all have their `sweep` set: where the working
/// set leaves the cache, and where the time stays flat as the work grows. No verdict changes.
void annotate_sweep(std::span<Result> results);

/// What an error of this rule makes of a verdict.
Verdict verdict_on_error(std::string_view rule);

std::vector<std::string> rule_names();

/// The rules that an allowance may name: those of `judge`, and those of `compare_reports`.
std::vector<std::string> allowance_names();

}  // namespace toofast
