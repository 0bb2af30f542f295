#pragma once

#include <string>
#include <vector>

#include "model/signature.hpp"

namespace clang {
class ASTContext;
class CodeGenerator;
class NamedDecl;
struct PrintingPolicy;
}  // namespace clang
namespace llvm {
class Module;
}

// What the syntax tree knows and the IR does not: signedness, and the user's names.
namespace toofast {

/// Leaves out anonymous and inline namespaces, as source code does.
clang::PrintingPolicy naming_policy(const clang::ASTContext& ast);

/// With its namespaces and template arguments.
std::string qualified_name(const clang::NamedDecl& declaration);

/// Of the kernels that have code, in source order. Attaches `kMemberPointersMetadata`.
std::vector<Signature> kernel_signatures(clang::CodeGenerator& generator, clang::ASTContext& ast);

/// What a function of a system header does, such as `std::max`, is then located at its call.
void strip_library_lines(clang::CodeGenerator& generator, const clang::ASTContext& ast);

/// Attaches `kVariableMetadata`. The module must have been generated with `EmitDeclMetadata`.
void label_variables(llvm::Module& module, const clang::ASTContext& ast);

}  // namespace toofast
