#pragma once

#include <optional>

#include "analyzer/compiler/frontend/clang_run.hpp"
#include "analyzer/compiler/frontend/cuda/outline.hpp"

namespace toofast::cuda_file {

/// For an error about words that nvcc ignores: the text to leave out, so that Clang does too.
std::optional<clang::SourceRange> ignored_by_nvcc(const Transcript& transcript,
                                                  const Outline& outline,
                                                  const CompileError& error);

}  // namespace toofast::cuda_file
