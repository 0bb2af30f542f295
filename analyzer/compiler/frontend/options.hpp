#pragma once

#include <string>
#include <vector>

#include "model/source.hpp"

namespace toofast {

struct ClangOptions {
  std::vector<std::string> arguments;  ///< for `clang -cc1`, without the file
  bool optimizer_disabled = false;
};

/// Throws `InputError` for a build option that `clBuildProgram` would not take.
ClangOptions clang_options(const Source& source, const Dialect& dialect);

}  // namespace toofast
