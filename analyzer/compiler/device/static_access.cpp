#include "analyzer/compiler/device/static_access.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/InstIterator.h>

#include "analyzer/compiler/lowering.hpp"
#include "analyzer/compiler/passes/accesses.hpp"

namespace toofast {
namespace {

std::optional<std::vector<size_t>> parameters_behind(const llvm::Value* pointer) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  std::vector<size_t> positions;
  for (const llvm::Value* object : objects) {
    if (const auto* argument = llvm::dyn_cast<llvm::Argument>(object)) {
      positions.push_back(argument->getArgNo());
    } else if (!llvm::isIdentifiedObject(object)) {
      return std::nullopt;
    }
  }
  return positions;
}

}  // namespace

std::vector<StaticAccess> static_accesses(llvm::Function& kernel) {
  llvm::CycleInfo loops;
  loops.compute(kernel);
  std::vector<StaticAccess> accesses;
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    for (const SharedAccess& access : shared_accesses(instruction)) {
      if (access.pointer->getType()->getPointerAddressSpace() == kLocalSpace) continue;
      accesses.push_back({parameters_behind(access.pointer), access.direction, access.bytes,
                          loops.getCycleDepth(instruction.getParent()), location_of(instruction)});
    }
  }
  return accesses;
}

}  // namespace toofast
