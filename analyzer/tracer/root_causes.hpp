#pragma once

#include <vector>

#include "model/fault.hpp"

namespace toofast {

/// One fault for each cause: merges those on the same lines, and drops what follows from another.
std::vector<Fault> root_causes(const std::vector<Fault>& faults);

}  // namespace toofast
