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
  } else if (name == "printf") {
    call.replaceAllUsesWith(llvm::Constant::getNullValue(call.getType()));
  } else {
    // Work-items that communicate run on one thread, where fences have nothing to do.
    return name.starts_with("llvm.nvvm.membar.");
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
