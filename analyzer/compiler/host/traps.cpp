#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

#include "analyzer/compiler/host/passes.hpp"

namespace toofast {
namespace {

/// Hints would let the host's optimizer draw conclusions from a kernel's undefined behaviour.
bool is_hint(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (call == nullptr) return false;
  const llvm::Intrinsic::ID id = call->getIntrinsicID();
  return id == llvm::Intrinsic::trap || id == llvm::Intrinsic::prefetch ||
         (call->isAssumeLikeIntrinsic() && call->use_empty());
}

/// OpenCL gives x / 0 and MIN / -1 an unspecified value; x86 raises a signal.
void guard_division(llvm::Instruction& division) {
  llvm::IRBuilder<> builder(&division);
  llvm::Type* type = division.getType();
  llvm::Value* divisor = division.getOperand(1);
  const auto* fixed = llvm::dyn_cast<llvm::ConstantInt>(divisor);
  if (fixed != nullptr && !fixed->isZero() && !fixed->isMinusOne()) return;
  divisor = builder.CreateFreeze(divisor);
  llvm::Value* traps = builder.CreateIsNull(divisor);
  if (division.getOpcode() == llvm::Instruction::SDiv ||
      division.getOpcode() == llvm::Instruction::SRem) {
    auto* lowest =
        llvm::ConstantInt::get(type, llvm::APInt::getSignedMinValue(type->getScalarSizeInBits()));
    llvm::Value* overflows =
        builder.CreateAnd(builder.CreateICmpEQ(division.getOperand(0), lowest),
                          builder.CreateICmpEQ(divisor, llvm::Constant::getAllOnesValue(type)));
    traps = builder.CreateOr(traps, overflows);
  }
  division.setOperand(1, builder.CreateSelect(traps, llvm::ConstantInt::get(type, 1), divisor));
}

/// Afterwards every access has a constant size.
void expand_as_loop(llvm::MemIntrinsic& call) {
  const llvm::TargetTransformInfo target(call.getModule()->getDataLayout());
  if (auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(&call)) {
    llvm::expandMemCpyAsLoop(copy, target);
  } else if (auto* move = llvm::dyn_cast<llvm::MemMoveInst>(&call)) {
    llvm::expandMemMoveAsLoop(move, target);
  } else {
    llvm::expandMemSetAsLoop(llvm::cast<llvm::MemSetInst>(&call));
  }
  call.eraseFromParent();
}

}  // namespace

void remove_traps(llvm::Function& kernel) {
  for (llvm::Instruction* instruction : instructions_of(kernel)) {
    instruction->dropPoisonGeneratingAnnotations();
    auto* bulk = llvm::dyn_cast<llvm::MemIntrinsic>(instruction);
    if (is_hint(*instruction)) {
      instruction->eraseFromParent();
    } else if (instruction->isIntDivRem()) {
      guard_division(*instruction);
    } else if (bulk != nullptr && !llvm::isa<llvm::ConstantInt>(bulk->getLength())) {
      expand_as_loop(*bulk);
    }
  }
}

}  // namespace toofast
