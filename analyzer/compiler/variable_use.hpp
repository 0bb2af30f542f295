#pragma once

#include "analyzer/compiler/program.hpp"

namespace toofast {

/// Finds out what each kernel does with its variables: `is_stored`, and what steers.
void study_variables(Program& program);

}  // namespace toofast
