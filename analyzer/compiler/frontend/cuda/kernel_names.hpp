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

/// C++ to append to a file, which makes Clang compile these instances of its kernel templates.
std::string instantiation_of(std::span<const std::string> instances);

/// Those that the file launches or instantiates, and that code outside a function can name.
std::vector<std::string> instances_of(const clang::FunctionDecl& pattern);

/// As in "template <int N, typename T>".
std::string template_head(const clang::FunctionDecl& pattern);

/// `wanted` with the template's namespaces, if it names an instance of it: "reduce<4>" gives
/// "blas::reduce<4>".
std::optional<std::string> as_instance_of(const clang::FunctionDecl& pattern,
                                          llvm::StringRef wanted);

const clang::FunctionDecl& declaration_of(const Signature& kernel, clang::CodeGenerator& generator);

/// Adds the limit of `__launch_bounds__`. An overload's name gets its parameters, and an instance
/// of `instantiation_of` keeps the name as it was spelled there.
void complete_signature(Signature& signature, const clang::FunctionDecl& kernel);

}  // namespace toofast::cuda_file
