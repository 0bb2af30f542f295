#pragma once

#include "model/errors.hpp"
#include "tests/compiler/kernel_file.hpp"

namespace toofast {

class CudaFileTest : public KernelFileTest {
 protected:
  static Program compile_file(const std::string& text, const std::string& options = "",
                              unsigned compute_capability = 0) {
    write("k.cu", text);
    return compile({.file = "k.cu", .build_options = options},
                   {.compute_capability = compute_capability});
  }

  /// The names of those that have code.
  static std::vector<std::string> usable_kernels(const Program& program) {
    std::vector<std::string> names;
    for (const Signature& kernel : program.kernels) {
      if (kernel.refusal.empty()) names.push_back(kernel.name);
    }
    return names;
  }

  static std::string error_of(const std::string& text, const std::string& options = "") {
    try {
      compile_file(text, options);
    } catch (const InputError& error) {
      return error.what();
    }
    return "no error";
  }
};

}  // namespace toofast
