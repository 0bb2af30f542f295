#pragma once

#include <string>
#include <vector>

#include "model/signature.hpp"
#include "model/source.hpp"

namespace toofast {

/// A source file, as Clang understood it.
struct Program {
  std::vector<Signature> kernels;  ///< in source order
  std::string bitcode;             ///< not optimized, with line tables
  DeviceSide device_side;          ///< only of CUDA
};

/// Throws `InputError`, with Clang's own diagnostics if the file does not compile.
Program compile(const Source& source, const Dialect& dialect = {});

}  // namespace toofast
