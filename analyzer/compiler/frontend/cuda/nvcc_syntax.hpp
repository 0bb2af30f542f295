#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

// The command line of nvcc and NVRTC, in all its spellings.
namespace toofast::cuda_file {

enum class NvccEffect : uint8_t {
  Define,
  Undefine,
  IncludePath,
  PreInclude,
  Standard,
  Architecture,
  Debug,
  Code,  ///< on the machine code only, so NVRTC gets the option and the tracer does not
  None,  ///< on the host's code, the linker or the warnings
};

struct NvccOption {
  std::string name;  ///< the long one, without dashes
  NvccEffect effect = NvccEffect::None;
  std::string value;
};

/// Throws `InputError` for an option that is unknown or lacks its value.
std::vector<NvccOption> parse_nvcc_options(std::span<const std::string> words);

}  // namespace toofast::cuda_file
