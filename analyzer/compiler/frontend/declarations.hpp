#pragma once

#include <vector>

#include "model/signature.hpp"

namespace clang {
class ASTContext;
}
namespace llvm {
class Module;
}

// What the syntax tree knows and the IR does not: signedness, and the user's names.
namespace toofast {

std::vector<Signature> kernel_signatures(clang::ASTContext& ast);

/// Attaches `kVariableMetadata`. The module must have been generated with `EmitDeclMetadata`.
void label_variables(llvm::Module& module, const clang::ASTContext& ast);

}  // namespace toofast
