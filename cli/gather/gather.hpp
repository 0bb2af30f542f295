#pragma once

#include "cli/gather/specimen.hpp"
#include "model/result.hpp"

namespace toofast {

/// Gathers the evidence on one benchmark, and judges it. Throws `InputError` and `DriverError`.
Result gather_and_judge(const Attempt& attempt);

}  // namespace toofast
