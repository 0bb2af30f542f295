#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "analyzer/compiler/host/passes.hpp"
#include "analyzer/compiler/lowering.hpp"

// A loop whose branches will see the same values as last time can end only if memory changes.
// That tells a spin-wait, which must yield, and an endless loop from a loop that is merely long.
namespace toofast {
namespace {

using AccessIndex = llvm::DenseMap<const llvm::User*, Access*>;

/// Sees through conditions that are always true, such as `i >= 0` for an unsigned `i`.
bool can_leave(const llvm::Loop& loop, const llvm::DataLayout& layout) {
  llvm::SmallVector<llvm::BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  return llvm::any_of(exiting, [&](llvm::BasicBlock* block) {
    auto* branch = llvm::dyn_cast<llvm::BranchInst>(block->getTerminator());
    if (branch == nullptr) return true;
    llvm::Value* condition = branch->getCondition();
    if (auto* computed = llvm::dyn_cast<llvm::Instruction>(condition)) {
      condition = llvm::simplifyInstruction(computed, layout);
    }
    const auto* fixed = llvm::dyn_cast_or_null<llvm::ConstantInt>(condition);
    return fixed == nullptr || !loop.contains(branch->getSuccessor(fixed->isOne() ? 0 : 1));
  });
}

/// The instructions in the loop that its branches depend on.
llvm::SetVector<llvm::Instruction*> steering_of(const llvm::Loop& loop) {
  llvm::SetVector<llvm::Instruction*> steering;
  for (llvm::BasicBlock* block : loop.blocks()) steering.insert(block->getTerminator());
  for (size_t next = 0; next < steering.size(); ++next) {
    for (llvm::Value* operand : steering[next]->operands()) {
      auto* source = llvm::dyn_cast<llvm::Instruction>(operand);
      if (source != nullptr && loop.contains(source)) steering.insert(source);
    }
  }
  return steering;
}

/// Counts a barrier as a write: it shows those of others.
bool writes_memory(const llvm::Loop& loop) {
  return llvm::any_of(loop.blocks(), [](const llvm::BasicBlock* block) {
    return llvm::any_of(*block, [](const llvm::Instruction& i) { return i.mayWriteToMemory(); });
  });
}

bool may_be_private(const Access& access, const KernelMap& map) {
  return llvm::any_of(llvm::ArrayRef(map.routes).slice(access.first_route, access.route_count),
                      [&](const Route& route) {
                        return route.region != kNullRegion &&
                               map.regions[route.region].space == Space::Private;
                      });
}

/// What it means if the loop's steering values repeat. Empty where that proves nothing.
std::optional<Stop::Kind> meaning_of_repetition(const llvm::Loop& loop,
                                                llvm::ArrayRef<llvm::Instruction*> steering,
                                                const AccessIndex& accesses, const KernelMap& map) {
  bool loads = false;
  bool loads_private = false;
  bool waits = false;
  for (llvm::Instruction* instruction : steering) {
    Access* access = accesses.lookup(instruction);
    if (access == nullptr) {
      if (instruction->mayReadFromMemory()) return std::nullopt;
      continue;
    }
    loads = true;
    if (may_be_private(*access, map)) {
      loads_private = true;
    } else if (access->atomic || access->is_volatile) {
      access->polls = !access->atomic;
      waits = true;
    }
  }
  if (waits && !loads_private) return Stop::Kind::Spin;
  if (loads && writes_memory(loop)) return std::nullopt;
  return Stop::Kind::Endless;
}

bool can_stand_still(const BackEdge& edge, const llvm::DataLayout& layout) {
  return llvm::none_of(edge.state, [&](llvm::PHINode* value) {
    const llvm::Type* type = value->getType();
    const bool comparable = type->isPointerTy() || type->getPrimitiveSizeInBits() != 0;
    return !comparable ||
           llvm::isKnownNonEqual(value, value->getIncomingValueForBlock(edge.latch), layout);
  });
}

Location loop_location(const llvm::Loop& loop) {
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      if (Location where = location_of(instruction); where.line != 0) return where;
    }
  }
  return {};
}

llvm::Value* stands_still(llvm::IRBuilder<>& builder, const BackEdge& edge,
                          llvm::BasicBlock* from) {
  llvm::Value* still = builder.getTrue();
  for (llvm::PHINode* value : edge.state) {
    llvm::Type* type = value->getType();
    llvm::Type* bits =
        type->isPointerTy() ? type : builder.getIntNTy(type->getPrimitiveSizeInBits());
    llvm::Value* next = value->getIncomingValueForBlock(from);
    still = builder.CreateAnd(still, builder.CreateICmpEQ(builder.CreateBitCast(value, bits),
                                                          builder.CreateBitCast(next, bits)));
  }
  return builder.CreateFreeze(still);
}

}  // namespace

std::vector<BackEdge> survey_loops(llvm::Function& kernel, Survey& survey) {
  const llvm::DataLayout& layout = kernel.getParent()->getDataLayout();
  AccessIndex accesses;
  for (auto [access, pointer] : llvm::zip(survey.map.accesses, survey.pointers)) {
    accesses[pointer->getUser()] = &access;
  }

  std::vector<BackEdge> edges;
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    llvm::SetVector<llvm::Instruction*> steering;
    if (can_leave(*loop, layout)) steering = steering_of(*loop);
    const auto meaning = meaning_of_repetition(*loop, steering.getArrayRef(), accesses, survey.map);

    llvm::SmallVector<llvm::BasicBlock*> latches;
    loop->getLoopLatches(latches);
    for (llvm::BasicBlock* latch :
         llvm::SetVector<llvm::BasicBlock*>(latches.begin(), latches.end())) {
      BackEdge edge{.latch = latch, .header = loop->getHeader()};
      for (llvm::PHINode& value : edge.header->phis()) {
        if (steering.contains(&value)) edge.state.push_back(&value);
      }
      if (meaning && can_stand_still(edge, layout)) {
        edge.repetition = Stop{*meaning, loop_location(*loop)};
      }
      edges.push_back(std::move(edge));
    }
  }
  return edges;
}

void watch_loops(WorkItem& item, const std::vector<BackEdge>& back_edges) {
  for (const BackEdge& edge : back_edges) {
    llvm::BasicBlock* between = llvm::SplitBlockPredecessors(edge.header, edge.latch, ".back");
    llvm::Instruction* jump = between->getTerminator();
    if (edge.repetition) {
      llvm::IRBuilder<> builder(jump);
      llvm::Value* still = stands_still(builder, edge, between);
      item.stop_before(llvm::SplitBlockAndInsertIfThen(still, jump, /*Unreachable=*/false),
                       *edge.repetition, builder.getInt32(0));
    }
    llvm::IRBuilder<> builder(jump);
    llvm::Value* halted = item.hook(builder, "toofast_halted", builder.getInt32Ty());
    builder.CreateCondBr(builder.CreateIsNull(halted), edge.header, item.end());
    jump->eraseFromParent();
  }
}

}  // namespace toofast
