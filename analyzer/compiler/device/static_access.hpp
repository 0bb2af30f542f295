#pragma once

#include <llvm/IR/Function.h>

#include <optional>
#include <vector>

#include "model/trace.hpp"

namespace toofast {

/// An access as it stands in the code, however often it runs.
struct StaticAccess {
  /// The positions of the parameters that its address may come from; none for a variable of the
  /// program's own. Not set where the address cannot be followed.
  std::optional<std::vector<size_t>> parameters;
  Direction direction = Direction::Load;
  uint64_t bytes = 0;  ///< 0 where the code does not say
  unsigned loop_depth = 0;
  Location where;  ///< not known in PTX
};

/// Those to global and constant memory.
std::vector<StaticAccess> static_accesses(llvm::Function& kernel);

}  // namespace toofast
