#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include "analyzer/compiler/host/passes.hpp"

// A CUDA thread may exit while others wait at a barrier. It may not go around the barrier and on to
// the code behind it.
namespace toofast {
namespace {

bool is_block_barrier(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr && (call->getIntrinsicID() == llvm::Intrinsic::nvvm_barrier0 ||
                             call->getIntrinsicID() == llvm::Intrinsic::nvvm_barrier0_popc);
}

/// Not so the blocks that Clang makes for leaving a scope, which a `return` passes through too.
bool does_work(const llvm::BasicBlock& block) {
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
  return (branch != nullptr && branch->isConditional()) ||
         llvm::any_of(block, [](const llvm::Instruction& i) { return i.mayWriteToMemory(); });
}

llvm::BasicBlock* join_behind(const llvm::BasicBlock* barrier, const llvm::PostDominatorTree& tree,
                              const llvm::LoopInfo& loops) {
  const llvm::Loop* loop = loops.getLoopFor(barrier);
  for (const auto* node = tree[barrier]->getIDom(); node->getBlock(); node = node->getIDom()) {
    llvm::BasicBlock* block = node->getBlock();
    const bool may_return = loop != nullptr && loop->getOutermostLoop()->contains(block);
    if (!may_return && does_work(*block)) return block;
  }
  return nullptr;
}

}  // namespace

Joins watch_joins(WorkItem& item) {
  const llvm::PostDominatorTree tree(item.function());
  const llvm::DominatorTree dominators(item.function());
  const llvm::LoopInfo loops(dominators);
  Joins joins;
  llvm::MapVector<llvm::BasicBlock*, uint64_t> bits;
  uint64_t next_bit = 1;  // Joins beyond the 64th go unwatched.
  for (const llvm::Instruction& instruction : llvm::instructions(item.function())) {
    if (!is_block_barrier(instruction)) continue;
    llvm::BasicBlock* join = join_behind(instruction.getParent(), tree, loops);
    if (join == nullptr || dominators.dominates(instruction.getParent(), join)) continue;
    if (bits.try_emplace(join, next_bit).second) next_bit <<= 1;
    joins[&instruction] = bits[join];
  }
  for (const auto& [block, bit] : bits) {
    llvm::IRBuilder<> builder(block, block->getFirstInsertionPt());
    item.hook(builder, "toofast_join", builder.getVoidTy(), bit);
  }
  return joins;
}

}  // namespace toofast
