#include <llvm/IR/IntrinsicInst.h>

#include <map>

#include "analyzer/compiler/host/passes.hpp"

namespace toofast {
namespace {

/// Generous on purpose: a count that is too low would accuse an honest claim.
uint64_t operations_in_one_lane(const llvm::Instruction& instruction) {
  if (!instruction.getType()->isFPOrFPVectorTy()) return 0;
  if (llvm::isa<llvm::BinaryOperator, llvm::AtomicRMWInst>(instruction)) return 1;
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (call == nullptr) return 0;
  switch (call->getIntrinsicID()) {
    case llvm::Intrinsic::fma:
    case llvm::Intrinsic::fmuladd: return 2;
    // These only move a sign bit.
    case llvm::Intrinsic::fabs:
    case llvm::Intrinsic::copysign: return 0;
    default: return 1;
  }
}

OperationWidth width_of(const llvm::Type& scalar) {
  if (scalar.isDoubleTy()) return OperationWidth::Double;
  return scalar.isFloatTy() ? OperationWidth::Single : OperationWidth::Half;
}

}  // namespace

void count_operations(WorkItem& item) {
  for (llvm::BasicBlock& block : item.function()) {
    std::map<OperationWidth, uint64_t> counts;
    for (const llvm::Instruction& instruction : block) {
      const uint64_t each = operations_in_one_lane(instruction);
      if (each == 0) continue;
      const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(instruction.getType());
      counts[width_of(*instruction.getType()->getScalarType())] +=
          each * (vector != nullptr ? vector->getNumElements() : 1);
    }
    llvm::IRBuilder<> builder(block.getTerminator());
    for (const auto& [width, count] : counts) {
      item.hook(builder, "toofast_operations", builder.getVoidTy(), width, count);
    }
  }
}

}  // namespace toofast
