#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/benchmark.hpp"

namespace toofast {

enum class Command : uint8_t { Help, Run, Check, Devices };

struct OutputSettings {
  OptionalSetting format;
  std::vector<std::filesystem::path> files;
};

/// What the command line says.
struct Request {
  Command command = Command::Help;
  std::string help;  ///< the answer to --help or --version
  Benchmark benchmark;
  OutputSettings output;
  OptionalSetting jobs;
};

/// `words` come after the program's name. Throws `InputError`.
Request parse_command_line(std::span<const std::string> words);

}  // namespace toofast
