#pragma once

#include "model/finding.hpp"

namespace toofast {

/// Rules speak OpenCL. This puts a finding into CUDA's words.
void use_cuda_words(Finding& finding);

}  // namespace toofast
