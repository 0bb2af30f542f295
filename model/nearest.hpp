#pragma once

#include <span>
#include <string>
#include <string_view>

namespace toofast {

/// The candidate with the fewest edits from a mistyped name, in any letter case. Empty if there
/// are no candidates.
std::string nearest_name(std::string_view typed, std::span<const std::string> candidates);

}  // namespace toofast
