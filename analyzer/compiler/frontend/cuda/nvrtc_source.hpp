#pragma once

#include <vector>

#include "analyzer/compiler/frontend/cuda/excerpt.hpp"
#include "model/source.hpp"

namespace toofast::cuda_file {

/// The files of a `DeviceSide`. NVRTC can read none of the host's headers, so the excerpt is given
/// what it uses of them in another way.
std::vector<DeviceSide::File> nvrtc_files(const Transcript& transcript, const Excerpt& excerpt,
                                          const clang::ASTContext& ast);

}  // namespace toofast::cuda_file
