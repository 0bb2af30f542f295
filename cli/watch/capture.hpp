#pragma once

#include <filesystem>
#include <string>

#include "cli/watch/replica.hpp"
#include "model/claim.hpp"

namespace toofast {

/// The folder of `--capture`. It is made under another name beside its place, and appears whole or
/// not at all.
class Capture {
 public:
  /// Throws `InputError` for a place that cannot be written, or that holds anything. With
  /// `overwrites` it may hold an earlier capture.
  Capture(const std::filesystem::path& place, bool overwrites);
  ~Capture();
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;

  /// Adds a benchmark to the manifest, with its source and its buffers. A child may call this.
  /// Returns the reason if no manifest can describe the launch.
  std::optional<Missing> add(const std::string& name, const Replica& replica,
                             const Claim& claim) const;
  /// Puts the folder in its place, and says whether there was anything to put.
  bool publish() const;

 private:
  void check_place() const;

  std::filesystem::path place_;
  std::filesystem::path draft_;
  bool overwrites_;
};

}  // namespace toofast
