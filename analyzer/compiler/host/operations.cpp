#include <llvm/IR/IntrinsicInst.h>

#include <map>

#include "analyzer/compiler/host/live_lanes.hpp"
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

/// Of an instruction that makes no operation: whether people count it as one all the same.
bool is_debatable(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::FCmpInst, llvm::UnaryOperator>(instruction) ||
         (llvm::isa<llvm::IntrinsicInst>(instruction) && instruction.getType()->isFPOrFPVectorTy());
}

uint64_t lanes_of(const llvm::Instruction& instruction, const LiveLanes& live) {
  if (const auto lanes = live.find(&instruction); lanes != live.end()) {
    return lanes->second.popcount();
  }
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(instruction.getType());
  return vector != nullptr ? vector->getNumElements() : 1;
}

Precision precision_of(const llvm::Instruction& operation) {
  // Clang computes with bfloat16 in float, and rounds. So do many programs with half.
  const bool rounded = operation.hasOneUse() &&
                       llvm::isa<llvm::FPTruncInst>(operation.user_back()) &&
                       operation.user_back()->getType()->getScalarSizeInBits() == 16;
  const llvm::Type& scalar = *operation.getType()->getScalarType();
  if (scalar.isDoubleTy()) return Precision::Fp64;
  return scalar.isFloatTy() && !rounded ? Precision::Fp32 : Precision::Fp16;
}

}  // namespace

void count_operations(WorkItem& item, KernelMap& map, bool drops_dead_lanes) {
  const LiveLanes live = drops_dead_lanes ? find_live_lanes(item.function()) : LiveLanes();
  for (llvm::BasicBlock& block : item.function()) {
    std::map<std::pair<Location, Precision>, uint64_t> counts;
    uint64_t debatable = 0;
    for (const llvm::Instruction& instruction : block) {
      if (const uint64_t each = operations_in_one_lane(instruction)) {
        const Location where = location_of(instruction);
        counts[{{where.file, where.line}, precision_of(instruction)}] +=
            each * lanes_of(instruction, live);
      } else if (is_debatable(instruction)) {
        debatable += lanes_of(instruction, live);
      }
    }
    if (counts.empty() && debatable == 0) continue;
    for (const auto& [key, count] : counts)
      map.arithmetic.push_back({map.blocks, key.first, key.second, count});
    if (debatable > 0) map.arithmetic.push_back({.block = map.blocks, .debatable = debatable});
    llvm::IRBuilder<> builder(block.getTerminator());
    item.hook(builder, "toofast_block", builder.getVoidTy(), map.blocks++);
  }
}

}  // namespace toofast
