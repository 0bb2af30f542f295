#pragma once

#include <string_view>

namespace toofast {

/// What a rule finds, in one sentence that suits both languages. Empty for a name that is no
/// rule's.
std::string_view rule_summary(std::string_view rule);

}  // namespace toofast
