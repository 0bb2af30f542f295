#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "model/source.hpp"
#include "runner/watch/recording.hpp"

namespace toofast {

/// Writes the recorded sources into `folder`, as program1.cl and so on, with any recorded headers
/// in program1/. Returns one for each shape; those of the same build are equal.
std::vector<std::optional<Source>> stage_sources(std::span<const RecordedShape> shapes,
                                                 const std::filesystem::path& folder);

}  // namespace toofast
