#pragma once

#include <string>

namespace toofast {

/// C++ for the address of a CUDA kernel. The name of one that is overloaded ends in its parameters,
/// as "scale(float *, int)" does.
inline std::string kernel_address(const std::string& name) {
  if (!name.ends_with(')')) return '&' + name;
  size_t open = name.size() - 1;
  for (int depth = 1; depth > 0 && open > 0;) {
    --open;
    depth += int{name[open] == ')'} - int{name[open] == '('};
  }
  return "static_cast<void (*)" + name.substr(open) + ">(&" + name.substr(0, open) + ')';
}

}  // namespace toofast
