#pragma once

#include <string>
#include <vector>

#include "model/evidence.hpp"
#include "model/result.hpp"

namespace toofast {

/// Holds the evidence against every rule.
Result judge(const Evidence& evidence);

std::vector<std::string> rule_names();

}  // namespace toofast
