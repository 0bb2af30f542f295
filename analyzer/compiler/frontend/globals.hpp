#pragma once

#include "analyzer/compiler/frontend/declarations.hpp"

namespace llvm {
class Function;
}

namespace toofast {

/// Adds to a CUDA kernel's signature the variables that it uses, its shared memory, and which
/// built-ins it calls. Keeps the optimizer from taking a variable that the host can set for its
/// initializer.
void describe_globals(clang::CodeGenerator& generator, const clang::ASTContext& ast,
                      llvm::Function& kernel, Signature& signature);

}  // namespace toofast
