#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Mem2Reg.h>

#include "analyzer/compiler/lowering.hpp"
#include "analyzer/compiler/passes/passes.hpp"
#include "analyzer/compiler/passes/pipeline.hpp"

namespace toofast {

bool is_cuda(const llvm::Module& module) {
  return llvm::Triple(module.getTargetTriple()).getOS() == llvm::Triple::CUDA;
}

llvm::Function* make_parameters_global(llvm::Function& kernel) {
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::Argument& argument : kernel.args()) {
    const bool is_buffer = argument.getType()->isPointerTy() && !argument.hasByValAttr();
    types.push_back(is_buffer ? llvm::PointerType::get(kernel.getContext(), kGlobalSpace)
                              : argument.getType());
  }
  llvm::Function* rewritten =
      llvm::Function::Create(llvm::FunctionType::get(kernel.getReturnType(), types, false),
                             kernel.getLinkage(), "", kernel.getParent());
  rewritten->copyAttributesFrom(&kernel);
  rewritten->copyMetadata(&kernel, 0);
  rewritten->takeName(&kernel);
  rewritten->splice(rewritten->begin(), &kernel);
  llvm::BasicBlock& entry = rewritten->getEntryBlock();
  llvm::IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  for (auto [before, after] : llvm::zip(kernel.args(), rewritten->args())) {
    after.takeName(&before);
    before.replaceAllUsesWith(builder.CreateAddrSpaceCast(&after, before.getType()));
  }
  kernel.replaceAllUsesWith(rewritten);
  kernel.eraseFromParent();
  return rewritten;
}

void expose_address_spaces(llvm::Function& kernel) {
  GpuPipeline().run(llvm::PromotePass(), kernel);
  resolve_generic_pointers(kernel);
}

}  // namespace toofast
