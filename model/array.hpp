#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "model/type.hpp"

namespace toofast {

/// Elements in host memory, in C order. Copies share the bytes.
struct Array {
  Type element;
  std::span<const std::byte> bytes;
  std::shared_ptr<const void> owner;  ///< keeps `bytes` alive

  uint64_t count() const { return bytes.size() / element.size; }
};

}  // namespace toofast
