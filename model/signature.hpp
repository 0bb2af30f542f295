#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/source.hpp"
#include "model/type.hpp"

namespace toofast {

using Size3 = std::array<uint64_t, 3>;

enum class Passing : uint8_t {
  Value,
  Global,
  Constant,
  Local,
  Opaque,  ///< an image, a sampler or a pipe
};

struct Parameter {
  std::string name;
  Passing passing = Passing::Value;
  Type type;  ///< the value, or what the pointer points to (uchar for void)
};

struct Signature {
  std::string name;
  Location where;
  std::vector<Parameter> parameters;
  std::optional<Size3> required_local_size;
  std::string symbol;  ///< the name in the IR, which CUDA mangles
};

}  // namespace toofast
