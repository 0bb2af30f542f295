#pragma once

#include <optional>
#include <span>
#include <string>

#include "analyzer/compiler/frontend/cuda/outline.hpp"

namespace toofast::cuda_file {

/// How a missing header could have given the `reached` pieces another meaning, if it could, as a
/// diagnostic. The user has said that the macros in `undefined` are so.
std::optional<std::string> doubt_about(const Transcript& transcript, const Outline& outline,
                                       const std::vector<bool>& reached,
                                       std::span<const std::string> undefined);

}  // namespace toofast::cuda_file
