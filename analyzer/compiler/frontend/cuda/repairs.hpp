#pragma once

#include <span>

#include "analyzer/compiler/frontend/clang_run.hpp"
#include "analyzer/compiler/frontend/cuda/transcript.hpp"

namespace toofast::cuda_file {

/// The user's files in which there is an error that nvcc would not give, rewritten so that Clang
/// reads them as nvcc does. Lines keep their numbers.
FileTexts repaired_files(const Transcript& transcript, std::span<const CompileError> errors);

}  // namespace toofast::cuda_file
