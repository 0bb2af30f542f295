#include "model/plan.hpp"

namespace toofast {

std::vector<size_t> member_buffers_of(const Launch& launch) {
  std::vector<size_t> buffers;
  for (const Argument& argument : launch.arguments) {
    const auto* value = std::get_if<ValueArgument>(&argument);
    if (value == nullptr) continue;
    for (const ValueArgument::Pointer& pointer : value->pointers) buffers.push_back(pointer.buffer);
  }
  return buffers;
}

std::vector<size_t> buffers_of(const Launch& launch) {
  std::vector<size_t> buffers = member_buffers_of(launch);
  for (const Argument& argument : launch.arguments) {
    if (const auto* pointer = std::get_if<BufferArgument>(&argument))
      buffers.push_back(pointer->buffer);
  }
  for (const BoundVariable& variable : launch.variables) buffers.push_back(variable.buffer);
  return buffers;
}

}  // namespace toofast
