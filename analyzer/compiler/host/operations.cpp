#include <llvm/IR/IntrinsicInst.h>

#include <map>

#include "analyzer/compiler/host/passes.hpp"
#include "analyzer/compiler/lowering.hpp"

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

Precision precision_of(const llvm::Instruction& operation) {
  // Clang computes with bfloat16 in float, and rounds.
  const bool rounded = operation.hasOneUse() && operation.user_back()->getType()->isBFloatTy();
  const llvm::Type& scalar =
      *(rounded ? operation.user_back() : &operation)->getType()->getScalarType();
  if (scalar.isDoubleTy()) return Precision::Fp64;
  return scalar.isFloatTy() ? Precision::Fp32 : Precision::Fp16;
}

}  // namespace

void count_operations(WorkItem& item, KernelMap& map) {
  for (llvm::BasicBlock& block : item.function()) {
    std::map<std::pair<Location, Precision>, uint64_t> counts;
    for (const llvm::Instruction& instruction : block) {
      const uint64_t each = operations_in_one_lane(instruction);
      if (each == 0) continue;
      const Location where = location_of(instruction);
      const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(instruction.getType());
      counts[{{where.file, where.line}, precision_of(instruction)}] +=
          each * (vector != nullptr ? vector->getNumElements() : 1);
    }
    if (counts.empty()) continue;
    for (const auto& [key, count] : counts)
      map.arithmetic.push_back({map.blocks, key.first, key.second, count});
    llvm::IRBuilder<> builder(block.getTerminator());
    item.hook(builder, "toofast_block", builder.getVoidTy(), map.blocks++);
  }
}

}  // namespace toofast
