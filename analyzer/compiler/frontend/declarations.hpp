#pragma once

#include <string>
#include <vector>

#include "model/signature.hpp"

namespace clang {
class ASTContext;
class CodeGenerator;
}  // namespace clang
namespace llvm {
class Module;
}

// What the syntax tree knows and the IR does not: signedness, and the user's names.
namespace toofast {

/// C++ that instantiates kernel templates, and makes `kernel_signatures` keep their spelling.
std::string instantiation_of(const std::vector<std::string>& kernels);

/// Of the kernels that have code, in source order. Attaches `kMemberPointersMetadata`.
std::vector<Signature> kernel_signatures(clang::CodeGenerator& generator, clang::ASTContext& ast);

/// What a function of a system header does, such as `std::max`, is then located at its call.
void strip_library_lines(clang::CodeGenerator& generator, const clang::ASTContext& ast);

/// Attaches `kVariableMetadata`. The module must have been generated with `EmitDeclMetadata`.
void label_variables(llvm::Module& module, const clang::ASTContext& ast);

}  // namespace toofast
