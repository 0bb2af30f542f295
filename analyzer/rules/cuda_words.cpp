#include "analyzer/rules/cuda_words.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace toofast {
namespace {

constexpr auto kReplacedWords = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"work-item", "thread"},
    {"work-group", "block"},
    {"local memory", "shared memory"},
    {"get_global_id(0)", "blockIdx.x * blockDim.x + threadIdx.x"},
    {"get_global_size(0)", "gridDim.x * blockDim.x"},
    {"barrier(CLK_LOCAL_MEM_FENCE)", "__syncthreads()"},
    {"barrier(CLK_GLOBAL_MEM_FENCE)", "__syncthreads()"},
    {"clFinish", "cudaDeviceSynchronize"},
});

void reword(std::string& text) {
  for (const auto& [opencl, cuda] : kReplacedWords) {
    for (size_t at = 0; (at = text.find(opencl, at)) != std::string::npos; at += cuda.size()) {
      text.replace(at, opencl.size(), cuda);
    }
  }
}

}  // namespace

void use_cuda_words(Finding& finding) {
  reword(finding.message);
  reword(finding.help);
  std::ranges::for_each(finding.notes, reword);
  std::ranges::for_each(finding.labels, reword, &Label::text);
}

}  // namespace toofast
