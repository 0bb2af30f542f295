#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Function.h>

namespace toofast {

/// The kernel, the constants that it names, and those that their code and initializers name.
llvm::SetVector<llvm::Constant*> constants_reached(llvm::Function& kernel);

}  // namespace toofast
