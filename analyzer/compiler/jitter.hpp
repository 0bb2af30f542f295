#pragma once

#include <cstdint>

#include "analyzer/compiler/program.hpp"

namespace toofast {

/// The program with other roundings: each inexact `float` or `double` result of the user's code is
/// one unit in the last place higher or lower. Which of the two depends on the value and `salt`.
Program jittered(Program program, uint32_t salt);

}  // namespace toofast
