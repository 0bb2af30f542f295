#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/evidence.hpp"
#include "model/result.hpp"

namespace toofast {

/// Holds the evidence against every rule.
Result judge(const Evidence& evidence);

/// Remarks on the steps of one sweep, whose results all have their `sweep` set: where the working
/// set leaves the cache, and where the time stays flat as the work grows. No verdict changes.
void annotate_sweep(std::span<Result> results);

std::vector<std::string> rule_names();

}  // namespace toofast
