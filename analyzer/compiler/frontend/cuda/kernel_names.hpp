#pragma once

#include <clang/AST/Decl.h>

#include <span>
#include <string>
#include <vector>

#include "model/signature.hpp"

namespace clang {
class CodeGenerator;
}

// What kernels, their templates and their instances are called.
namespace toofast::cuda_file {

/// With its namespaces and template arguments, as source code would name it.
std::string qualified_name(const clang::FunctionDecl& kernel);

/// Those that the file launches or instantiates, and that code outside a function can name.
std::vector<std::string> instances_of(const clang::FunctionDecl& pattern);

/// As in "template <int N, typename T>".
std::string template_head(const clang::FunctionDecl& pattern);

/// `wanted` with the template's namespaces, if it names an instance of it: "reduce<4>" gives
/// "blas::reduce<4>".
std::optional<std::string> as_instance_of(const clang::FunctionDecl& pattern,
                                          llvm::StringRef wanted);

/// Adds the limit of `__launch_bounds__`, and gives overloads their parameters as part of the name.
void complete_signatures(std::span<Signature> kernels, clang::CodeGenerator& generator);

}  // namespace toofast::cuda_file
