#include "analyzer/compiler/host/live_lanes.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace toofast {
namespace {

bool works_lane_by_lane(const llvm::User& user) {
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&user)) {
    return llvm::isTriviallyVectorizable(call->getIntrinsicID());
  }
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::PHINode, llvm::SelectInst>(
      user);
}

llvm::APInt lanes_needed_by(const llvm::Use& use, unsigned count, const LiveLanes& live) {
  const llvm::User* user = use.getUser();
  if (const auto* extract = llvm::dyn_cast<llvm::ExtractElementInst>(user)) {
    const auto* lane = llvm::dyn_cast<llvm::ConstantInt>(extract->getIndexOperand());
    if (lane != nullptr && lane->getZExtValue() < count) {
      return llvm::APInt::getOneBitSet(count, lane->getZExtValue());
    }
  } else if (const auto result = live.find(user); result != live.end()) {
    if (works_lane_by_lane(*user)) return result->second;
    if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(user)) {
      llvm::APInt left;
      llvm::APInt right;
      llvm::getShuffleDemandedElts(count, shuffle->getShuffleMask(), result->second, left, right,
                                   /*AllowUndefElts=*/true);
      return use.getOperandNo() == 0 ? left : right;
    }
  }
  return llvm::APInt::getAllOnes(count);
}

}  // namespace

LiveLanes find_live_lanes(const llvm::Function& function) {
  LiveLanes live;
  std::vector<const llvm::Value*> due;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(instruction.getType());
    if (vector == nullptr || !vector->isFPOrFPVectorTy()) continue;
    live[&instruction] = llvm::APInt::getZero(vector->getNumElements());
    due.push_back(&instruction);
  }
  while (!due.empty()) {
    const auto* instruction = llvm::cast<llvm::Instruction>(due.back());
    due.pop_back();
    llvm::APInt& lanes = live[instruction];
    const llvm::APInt before = lanes;
    for (const llvm::Use& use : instruction->uses()) {
      lanes |= lanes_needed_by(use, lanes.getBitWidth(), live);
    }
    if (lanes == before) continue;
    for (const llvm::Value* operand : instruction->operand_values()) {
      if (live.contains(operand)) due.push_back(operand);
    }
  }
  return live;
}

}  // namespace toofast
