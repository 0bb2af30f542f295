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
    auto* call = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction);
    if (call == nullptr || call->isVolatile()) continue;
    auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(call);
    // SROA does better with a copy into a private variable: it drops the unused members.
    const auto accesses = shared_accesses(*call);
    if (accesses.empty() || accesses.back().direction != Direction::Store) continue;
    const uint64_t bytes = accesses.back().bytes;
    if (bytes == 0 || bytes > kLargest || bytes % kWord != 0) continue;
    llvm::IRBuilder<> builder(call);
    llvm::Type* words = llvm::FixedVectorType::get(builder.getInt32Ty(), bytes / kWord);
    llvm::Value* value =
        copy ? builder.CreateAlignedLoad(words, copy->getRawSource(),
                                         copy->getSourceAlign().valueOrOne())
             : builder.CreateBitCast(
                   builder.CreateVectorSplat(bytes, llvm::cast<llvm::MemSetInst>(call)->getValue()),
                   words);
    builder.CreateAlignedStore(value, call->getRawDest(), call->getDestAlign().valueOrOne());
    call->eraseFromParent();
  }
}

}  // namespace toofast
