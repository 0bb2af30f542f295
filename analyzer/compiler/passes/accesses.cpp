#include "analyzer/compiler/passes/accesses.hpp"

#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "analyzer/compiler/lowering.hpp"

namespace toofast {

llvm::SmallVector<SharedAccess, 2> shared_accesses(const llvm::Instruction& instruction) {
  llvm::SmallVector<SharedAccess, 2> accesses;
  const auto add = [&](Direction direction, const llvm::MemoryLocation& memory) {
    const llvm::Value* object = llvm::getUnderlyingObject(memory.Ptr);
    // A parameter in the generic space is a struct that was passed by value.
    if (llvm::isa<llvm::AllocaInst, llvm::Argument>(object) &&
        object->getType()->getPointerAddressSpace() == kGenericSpace) {
      return;
    }
    const uint64_t bytes = memory.Size.hasValue() ? memory.Size.getValue().getFixedValue() : 0;
    accesses.push_back({direction, memory.Ptr, object, bytes});
  };
  if (const auto* fill = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(fill)) {
      add(Direction::Load, llvm::MemoryLocation::getForSource(copy));
    }
    add(Direction::Store, llvm::MemoryLocation::getForDest(fill));
  } else if (const auto memory = llvm::MemoryLocation::getOrNone(&instruction)) {
    if (!llvm::isa<llvm::StoreInst>(instruction)) add(Direction::Load, *memory);
    if (!llvm::isa<llvm::LoadInst>(instruction)) add(Direction::Store, *memory);
  }
  return accesses;
}

}  // namespace toofast
