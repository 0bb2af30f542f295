#include <llvm/ADT/StringSwitch.h>

#include "analyzer/compiler/host/passes.hpp"
#include "analyzer/compiler/lowering.hpp"

namespace toofast {
namespace {

std::optional<Query> query_named(llvm::StringRef name) {
  return llvm::StringSwitch<std::optional<Query>>(name)
      .Case("_Z13get_global_idj", Query::GlobalId)
      .Case("_Z12get_local_idj", Query::LocalId)
      .Case("_Z12get_group_idj", Query::GroupId)
      .Case("_Z17get_global_offsetj", Query::GlobalOffset)
      .Case("_Z15get_global_sizej", Query::GlobalSize)
      .Case("_Z14get_local_sizej", Query::LocalSize)
      .Case("_Z14get_num_groupsj", Query::GroupCount)
      .Case("_Z12get_work_dimv", Query::Dimensions)
      .StartsWith("llvm.nvvm.read.ptx.sreg.tid.", Query::LocalId)
      .StartsWith("llvm.nvvm.read.ptx.sreg.ctaid.", Query::GroupId)
      .StartsWith("llvm.nvvm.read.ptx.sreg.ntid.", Query::LocalSize)
      .StartsWith("llvm.nvvm.read.ptx.sreg.nctaid.", Query::GroupCount)
      .Default(std::nullopt);
}

void replace_query(WorkItem& item, llvm::CallInst& call, Query query) {
  llvm::IRBuilder<> builder(&call);
  const llvm::Function& callee = *call.getCalledFunction();
  // A special register names its dimension in its last letter.
  llvm::Value* dimension =
      builder.getInt32(callee.isIntrinsic() ? callee.getName().back() - 'x' : 0);
  if (call.arg_size() == 1) dimension = call.getArgOperand(0);
  llvm::Value* answer = item.hook(builder, "toofast_query", builder.getInt64Ty(), query, dimension);
  call.replaceAllUsesWith(builder.CreateTrunc(answer, call.getType()));
}

std::optional<Shuffle> shuffle_named(llvm::StringRef name) {
  return llvm::StringSwitch<std::optional<Shuffle>>(name)
      .Case("llvm.nvvm.shfl.sync.idx.i32", Shuffle::Index)
      .Case("llvm.nvvm.shfl.sync.up.i32", Shuffle::Up)
      .Case("llvm.nvvm.shfl.sync.down.i32", Shuffle::Down)
      .Case("llvm.nvvm.shfl.sync.bfly.i32", Shuffle::Butterfly)
      .Default(std::nullopt);
}

/// Offers a value and waits for the others; `result` then makes the call's value from theirs.
template <typename... Arguments>
void replace_meeting(WorkItem& item, llvm::CallInst& call, Stop::Kind kind, llvm::Value* lanes,
                     llvm::Value* value, llvm::StringRef result, Arguments... arguments) {
  llvm::IRBuilder<> builder(&call);
  item.hook(builder, "toofast_offer", builder.getVoidTy(), lanes,
            builder.CreateZExt(value, builder.getInt32Ty()));
  item.stop_before(&call, {kind, location_of(call)}, builder.getInt32(kLocalFence | kGlobalFence));
  if (call.use_empty()) return;
  builder.SetInsertPoint(&call);
  call.replaceAllUsesWith(item.hook(builder, result, builder.getInt32Ty(), arguments...));
}

bool replace_cuda_collective(WorkItem& item, llvm::CallInst& call, llvm::StringRef name) {
  using enum Stop::Kind;
  llvm::IRBuilder<> builder(&call);
  llvm::Value* any_lanes = builder.getInt32(kAnyLanes);
  const auto operand = [&](unsigned number) { return call.getArgOperand(number); };
  if (const auto shuffle = shuffle_named(name)) {
    replace_meeting(item, call, Exchange, operand(0), operand(1), "toofast_shuffle", *shuffle,
                    operand(2), operand(3));
  } else if (name == "llvm.nvvm.vote.ballot.sync") {
    replace_meeting(item, call, Exchange, operand(0), operand(1), "toofast_ballot");
  } else if (name == "llvm.nvvm.activemask") {
    replace_meeting(item, call, Exchange, any_lanes, builder.getTrue(), "toofast_ballot");
  } else if (name == "llvm.nvvm.bar.warp.sync") {
    replace_meeting(item, call, WarpBarrier, operand(0), builder.getFalse(), "");
  } else if (name == "llvm.nvvm.barrier0.popc") {
    replace_meeting(item, call, Barrier, any_lanes, operand(0), "toofast_barrier_votes");
  } else {
    return false;
  }
  return true;
}

/// False if the call is one that the host can run as it is.
bool replace_call(WorkItem& item, llvm::CallInst& call) {
  const llvm::StringRef name = call.getCalledFunction()->getName();
  if (const auto query = query_named(name)) {
    replace_query(item, call, *query);
  } else if (name == "_Z7barrierj" || name == "llvm.nvvm.barrier0") {
    llvm::Value* flags = call.arg_size() == 1
                             ? call.getArgOperand(0)
                             : llvm::IRBuilder<>(&call).getInt32(kLocalFence | kGlobalFence);
    item.stop_before(&call, {Stop::Kind::Barrier, location_of(call)}, flags);
  } else if (name == "printf" || name == "vprintf") {
    call.replaceAllUsesWith(llvm::Constant::getNullValue(call.getType()));
  } else {
    // Work-items that communicate run on one thread, where fences have nothing to do.
    return name.starts_with("llvm.nvvm.membar.") || replace_cuda_collective(item, call, name);
  }
  return true;
}

}  // namespace

void replace_work_item_functions(WorkItem& item) {
  for (llvm::Instruction* instruction : instructions_of(item.function())) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(instruction);
    if (call != nullptr ? replace_call(item, *call) : llvm::isa<llvm::FenceInst>(instruction)) {
      instruction->eraseFromParent();
    }
  }
}

}  // namespace toofast
