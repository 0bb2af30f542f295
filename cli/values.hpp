#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "model/fill.hpp"
#include "model/type.hpp"

// The values of a kernel's arguments, from text. All throw `InputError`.
namespace toofast {

/// The parts between commas, without the blanks around them.
std::vector<std::string_view> split_list(std::string_view text);

/// A scalar, or the members of a vector or a struct, as the kernel expects them in memory.
std::vector<std::byte> encode_value(const Type& type, std::string_view text);

/// Tells `in/x.npy` from `4Mi/n`.
bool names_a_file(std::string_view text);

Fill parse_fill(const Type& element, std::string_view text);

}  // namespace toofast
