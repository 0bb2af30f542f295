#include "model/comparison.hpp"

#include <fmt/format.h>

namespace toofast {

std::string format_tolerance(const Tolerance& tolerance) {
  return fmt::format("{:.2g} + {:.2g} * |expected|", tolerance.absolute, tolerance.relative);
}

}  // namespace toofast
