#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace toofast {

enum class Exit : uint8_t { Plausible = 0, Accused = 1, Failed = 2, Unknown = 3 };

/// Does what the words after the program's name ask for. Errors go to stderr.
Exit obey(std::span<const std::string> words);

}  // namespace toofast
