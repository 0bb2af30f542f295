#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace toofast::importing {

/// A kernel of STREAM or BabelStream, in units of one array.
struct StreamKernel {
  std::string_view name;
  int arrays_moved;
  int arrays_touched;
};

inline std::optional<StreamKernel> stream_kernel(std::string_view lower_name) {
  static constexpr std::array<StreamKernel, 7> kKernels{{{"copy", 2, 2},
                                                         {"mul", 2, 2},
                                                         {"scale", 2, 2},
                                                         {"add", 3, 3},
                                                         {"triad", 3, 3},
                                                         {"dot", 2, 2},
                                                         {"nstream", 4, 3}}};
  for (const StreamKernel& kernel : kKernels) {
    if (kernel.name == lower_name) return kernel;
  }
  return std::nullopt;
}

/// "Validation failed on a[]", "Failed Validation on array a[]".
inline bool reports_wrong_output(std::string_view lower_line) {
  return lower_line.starts_with("validation failed") || lower_line.starts_with("failed validation");
}

}  // namespace toofast::importing
