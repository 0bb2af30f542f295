#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "analyzer/compiler/passes/accesses.hpp"
#include "analyzer/compiler/passes/passes.hpp"

namespace toofast {

void expand_small_copies(llvm::Function& function) {
  constexpr uint64_t kWord = 4;
  constexpr uint64_t kLargest = 64;  // OpenCL's float16
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(&instruction);
    if (copy == nullptr || copy->isVolatile()) continue;
    // SROA does better with a copy from or to a private variable.
    const auto accesses = shared_accesses(*copy);
    const uint64_t bytes = accesses.size() == 2 ? accesses.front().bytes : 0;
    if (bytes == 0 || bytes > kLargest || bytes % kWord != 0) continue;
    llvm::IRBuilder<> builder(copy);
    llvm::Type* words = llvm::FixedVectorType::get(builder.getInt32Ty(), bytes / kWord);
    llvm::Value* value =
        builder.CreateAlignedLoad(words, copy->getRawSource(), copy->getSourceAlign().valueOrOne());
    builder.CreateAlignedStore(value, copy->getRawDest(), copy->getDestAlign().valueOrOne());
    copy->eraseFromParent();
  }
}

}  // namespace toofast
