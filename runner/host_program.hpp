#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/known.hpp"

namespace toofast {

struct HostProgram {
  std::filesystem::path file;  ///< absolute
  std::vector<std::string> arguments;
  std::filesystem::path folder;  ///< to run in
  std::string variable;          ///< NAME=VALUE, added to our environment
};

/// Runs the program without a shell, and returns the last line that it printed. It ends with us at
/// the latest, and so does what it started.
Known<std::string> last_line_of(const HostProgram& program, double timeout_seconds);

}  // namespace toofast
