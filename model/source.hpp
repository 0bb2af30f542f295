#pragma once

#include <compare>
#include <filesystem>
#include <string>
#include <vector>

namespace toofast {

/// A file of kernels, and how to build it.
struct Source {
  std::filesystem::path file;
  std::vector<std::string> defines;  ///< NAME or NAME=VALUE
  std::vector<std::filesystem::path> include_dirs;
  std::string build_options;

  std::vector<std::string> instantiations;  ///< of kernel templates: "reduce<256, float>"

  bool is_cuda() const { return file.extension() == ".cu" || file.extension() == ".cuh"; }
  bool operator==(const Source&) const = default;
};

/// Lines and columns count from 1; 0 is "not known". `file` opens from the working directory.
struct Location {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  auto operator<=>(const Location&) const = default;
};

/// What a device's own compiler would predefine, so that we trace the code that it runs.
struct Dialect {
  std::vector<std::string> macros;      ///< NAME or NAME=VALUE
  std::vector<std::string> extensions;  ///< empty: all that the tracer supports
};

}  // namespace toofast
