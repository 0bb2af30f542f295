#include "analyzer/compiler/frontend/cuda/kernel_names.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/ADT/StringExtras.h>

namespace toofast::cuda_file {
namespace {

clang::PrintingPolicy naming_policy(const clang::Decl& declaration) {
  clang::PrintingPolicy policy = declaration.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  return policy;
}

bool has_local_argument(const clang::FunctionDecl& instance) {
  return llvm::any_of(instance.getTemplateSpecializationArgs()->asArray(),
                      [](const clang::TemplateArgument& argument) {
                        return argument.getKind() == clang::TemplateArgument::Type &&
                               argument.getAsType()->hasUnnamedOrLocalType();
                      });
}

bool is_overloaded(const clang::FunctionDecl& kernel) {
  const auto namesakes = kernel.getDeclContext()->getRedeclContext()->lookup(kernel.getDeclName());
  return std::distance(namesakes.begin(), namesakes.end()) > 1;
}

std::string parameter_list(const clang::FunctionDecl& kernel) {
  std::vector<std::string> types;
  for (const clang::QualType type :
       kernel.getType().getCanonicalType()->castAs<clang::FunctionProtoType>()->param_types()) {
    types.push_back(type.getAsString(naming_policy(kernel)));
  }
  return '(' + llvm::join(types, ", ") + ')';
}

}  // namespace

std::string qualified_name(const clang::FunctionDecl& kernel) {
  std::string name;
  llvm::raw_string_ostream stream(name);
  kernel.getNameForDiagnostic(stream, naming_policy(kernel), /*Qualified=*/true);
  return name;
}

std::vector<std::string> instances_of(const clang::FunctionDecl& pattern) {
  std::vector<std::string> names;
  for (const clang::FunctionDecl* instance :
       pattern.getDescribedFunctionTemplate()->specializations()) {
    const bool is_used = instance->isReferenced() || instance->getTemplateSpecializationKind() ==
                                                         clang::TSK_ExplicitInstantiationDefinition;
    if (is_used && !instance->isInvalidDecl() && !has_local_argument(*instance))
      names.push_back(qualified_name(*instance) +
                      (is_overloaded(pattern) ? parameter_list(*instance) : ""));
  }
  return names;
}

std::string template_head(const clang::FunctionDecl& pattern) {
  std::string head;
  llvm::raw_string_ostream stream(head);
  pattern.getDescribedFunctionTemplate()->getTemplateParameters()->print(stream,
                                                                         pattern.getASTContext());
  return llvm::StringRef(head).rtrim().str();
}

std::optional<std::string> as_instance_of(const clang::FunctionDecl& pattern,
                                          llvm::StringRef wanted) {
  const llvm::StringRef base = wanted.substr(0, wanted.find('<'));
  const std::string name = qualified_name(pattern);
  if (!("::" + name).ends_with("::" + base.trim().ltrim(':').str())) return std::nullopt;
  return name + wanted.substr(base.size()).str();
}

void complete_signatures(std::span<Signature> kernels, clang::CodeGenerator& generator) {
  for (Signature& signature : kernels) {
    const auto& kernel =
        *llvm::cast<clang::FunctionDecl>(generator.GetDeclForMangledName(signature.symbol));
    if (is_overloaded(kernel)) signature.name += parameter_list(kernel);
    const auto* bounds = kernel.getMostRecentDecl()->getAttr<clang::CUDALaunchBoundsAttr>();
    if (!bounds) continue;
    const auto threads = bounds->getMaxThreads()->getIntegerConstantExpr(kernel.getASTContext());
    if (threads && threads->isStrictlyPositive()) signature.max_threads = threads->getZExtValue();
  }
}

}  // namespace toofast::cuda_file
