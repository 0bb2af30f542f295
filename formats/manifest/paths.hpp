#pragma once

#include <filesystem>

#include "model/benchmark.hpp"

namespace toofast {

/// The folder of a manifest. Turns its paths into ones that open from the working directory.
class Folder {
 public:
  explicit Folder(std::filesystem::path path) : path_(std::move(path)) {}

  std::filesystem::path path() const { return path_ / "."; }
  /// For a file that is still to be written.
  Setting locate(const Setting& path) const;
  /// These refuse what does not exist.
  Setting file(const Setting& path) const;
  Setting subfolder(const Setting& path) const;

 private:
  std::filesystem::path path_;
};

}  // namespace toofast
