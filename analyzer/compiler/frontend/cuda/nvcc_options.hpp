#pragma once

#include <string>
#include <vector>

#include "analyzer/compiler/frontend/options.hpp"

namespace toofast::cuda_file {

/// One set of options, in the words of both compilers.
struct CudaOptions {
  ClangOptions clang;
  std::vector<std::string> nvrtc;
  std::vector<std::string> undefined;  ///< the macros of `-U`
  std::string preamble;                ///< an `#include` for each `-include`
};

/// Takes the build options of nvcc and NVRTC. Throws `InputError` for one that is unknown.
CudaOptions cuda_options(const Source& source, const Dialect& dialect);

}  // namespace toofast::cuda_file
