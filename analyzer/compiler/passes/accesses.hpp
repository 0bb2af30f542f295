#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Instruction.h>

#include "model/trace.hpp"

namespace toofast {

/// One direction of an instruction that touches memory which may be shared.
struct SharedAccess {
  Direction direction = Direction::Load;
  const llvm::Value* pointer = nullptr;
  const llvm::Value* object = nullptr;  ///< the parameter or variable, as far as one can see
  uint64_t bytes = 0;
};

/// Two for an atomic update or a copy; none for private memory.
llvm::SmallVector<SharedAccess, 2> shared_accesses(const llvm::Instruction& instruction);

/// The loads whose address is the same in every iteration of the innermost loop around them.
std::vector<const llvm::Instruction*> repeated_loads(llvm::Function& function);

}  // namespace toofast
