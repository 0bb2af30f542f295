#pragma once

#include <cstdint>
#include <string>

#include "model/known.hpp"

namespace toofast {

enum class Origin : uint8_t { User, Catalogue, Driver, Topology, Measured };

struct Limit {
  double value = 0;
  Origin origin = Origin::User;
  std::string what;       ///< "128-bit GDDR6", "L2"; may be empty
  bool confirmed = true;  ///< false where the catalogue has no second source for the field
};

/// What a device can physically do.
struct Limits {
  std::string device;  ///< empty where none was named
  std::string remark;  ///< for the report: "gfx1030 covers several boards; ..."; may be empty
  bool is_cpu = false;
  Known<Limit> bytes_per_second = Missing{"no --device or --peak was given"};
  Known<Limit> cache_bytes = Missing{"no --device or --cache was given"};  ///< the last level
  Known<Limit> fp32_per_second = Missing{"no --device or --peak-flops was given"};
  std::string architecture;  ///< as LLVM names it: "gfx1012", "sm_90"; may be empty
};

}  // namespace toofast
