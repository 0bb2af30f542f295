#pragma once

#include <string>

// A rule has one page, written for OpenCL. These turn it into the page for CUDA.
namespace toofast {

/// Puts the port in place of each kernel that the page quotes. The two sources have the same
/// kernels in the same order, with a blank line between them.
std::string with_ported_kernels(std::string page, const std::string& opencl,
                                const std::string& cuda);

std::string with_cuda_nouns(std::string page);

}  // namespace toofast
