#include "analyzer/compiler/reach.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>

namespace toofast {

llvm::SetVector<llvm::Constant*> constants_reached(llvm::Function& kernel) {
  llvm::SetVector<llvm::Constant*> reached;
  const auto add_operands = [&](llvm::User& user) {
    for (llvm::Value* operand : user.operands()) {
      auto* constant = llvm::dyn_cast_or_null<llvm::Constant>(operand);
      if (constant && !llvm::isa<llvm::ConstantData>(constant)) reached.insert(constant);
    }
  };
  reached.insert(&kernel);
  for (size_t done = 0; done < reached.size();) {
    llvm::Constant* next = reached[done++];
    if (auto* function = llvm::dyn_cast<llvm::Function>(next)) {
      llvm::for_each(llvm::instructions(*function), add_operands);
    } else {
      add_operands(*next);
    }
  }
  return reached;
}

}  // namespace toofast
