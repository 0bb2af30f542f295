#pragma once

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

namespace toofast {

/// For each instruction that gives a vector of floats, the lanes that are used. A GPU has no
/// vector arithmetic: its compiler splits the lanes and drops the others, which -O2 does not.
using LiveLanes = llvm::DenseMap<const llvm::Value*, llvm::APInt>;

LiveLanes find_live_lanes(const llvm::Function& function);

}  // namespace toofast
