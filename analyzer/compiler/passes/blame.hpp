#pragma once

#include <llvm/IR/PassInstrumentation.h>

#include "analyzer/compiler/lowering.hpp"

namespace toofast {

/// Watches the module's accesses while `run_passes` runs a pipeline with the given callbacks.
/// Says what became of them, and keeps a location of the source on each one that is left.
Removals blame_passes(llvm::Module& module,
                      llvm::function_ref<void(llvm::PassInstrumentationCallbacks&)> run_passes);

}  // namespace toofast
