#pragma once

#include <vector>

#include "analyzer/compiler/frontend/cuda/excerpt.hpp"
#include "model/source.hpp"

namespace toofast::cuda_file {

/// NVRTC can read none of the host's headers, so the excerpt is given
/// what it uses of them in another way.
DeviceSide device_side_of(const Transcript& transcript, const Excerpt& excerpt,
                          const clang::ASTContext& ast, std::vector<std::string> options);

}  // namespace toofast::cuda_file
