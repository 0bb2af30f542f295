#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analyzer/compiler/frontend/cuda/nvcc_options.hpp"
#include "analyzer/compiler/program.hpp"
#include "model/known.hpp"

namespace toofast::cuda_file {

/// What one run of Clang tells about a CUDA file, even one with errors.
struct Survey {
  Known<Program> program = Missing{};
  std::string fatal;                ///< the errors that no kernel can get around
  std::vector<Signature> broken;    ///< kernels that need faulty code, each with the diagnostics
  std::vector<Signature> patterns;  ///< the other templates, each with its head as the refusal
  bool has_sound_kernel = false;
  std::vector<std::string> missing_headers;

  std::string excerpt;                ///< what the sound kernels need, for another run of Clang
  std::vector<std::string> wanted;    ///< instances for that run, with their namespaces
  std::vector<std::string> launched;  ///< those of the host code, which the excerpt lacks
  bool lacks_instance = false;        ///< of a template whose parameters all have defaults
};

/// `wanted` are instances of kernel templates.
Survey survey_cuda(const std::string& file, const std::string& text,
                   const std::vector<std::string>& wanted, const CudaOptions& options);

}  // namespace toofast::cuda_file
