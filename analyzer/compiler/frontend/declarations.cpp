#include "analyzer/compiler/frontend/declarations.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <fmt/core.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/Regex.h>

#include "analyzer/compiler/lowering.hpp"

namespace toofast {
namespace {

/// Holds a pointer to each wanted instance of a template, annotated with its name as typed.
constexpr const char* kWantedNamespace = "__toofast_wanted";

bool is_cuda_half(clang::QualType type) {
  const clang::RecordDecl* record = type->getAsRecordDecl();
  return record && record->getName() == "__half";
}

/// CUDA declares as structs what OpenCL has as numbers and vectors.
bool is_cuda_number(const clang::ASTContext& ast, clang::QualType type) {
  static const llvm::Regex kNames(
      "^(__half2?|(u?(char|short|int|long|longlong)|float|double)[1-4])$");
  const clang::RecordDecl* record = type->getAsRecordDecl();
  return ast.getLangOpts().CUDA && record && kNames.match(record->getName());
}

uint32_t bytes_in(const clang::ASTContext& ast, clang::QualType type) {
  return ast.getTypeSizeInChars(type).getQuantity();
}

/// Pointers and `bool` count as unsigned integers.
Scalar scalar_of(const clang::ASTContext& ast, clang::QualType type) {
  const bool floating = type->isRealFloatingType();
  const bool has_sign = type->isSignedIntegerOrEnumerationType();
  switch (bytes_in(ast, type)) {
    case 1: return has_sign ? Scalar::I8 : Scalar::U8;
    case 2: return floating ? Scalar::F16 : has_sign ? Scalar::I16 : Scalar::U16;
    case 4: return floating ? Scalar::F32 : has_sign ? Scalar::I32 : Scalar::U32;
    default: return floating ? Scalar::F64 : has_sign ? Scalar::I64 : Scalar::U64;
  }
}

/// Fields must not overlap, so a union is described by its first member of the greatest size.
std::vector<const clang::FieldDecl*> described_members(const clang::ASTContext& ast,
                                                       const clang::RecordDecl& record) {
  std::vector<const clang::FieldDecl*> members(record.field_begin(), record.field_end());
  if (!record.isUnion() || members.empty()) return members;
  return {*std::ranges::max_element(
      members, {}, [&](const auto* member) { return bytes_in(ast, member->getType()); })};
}

void flatten(const clang::ASTContext& ast, clang::QualType type, uint32_t offset,
             std::vector<Field>& fields) {
  const auto repeat = [&](clang::QualType element, uint64_t count) {
    const uint32_t step = bytes_in(ast, element);
    for (uint64_t i = 0; i < count; ++i) flatten(ast, element, offset + i * step, fields);
  };
  if (const auto* atomic = type->getAs<clang::AtomicType>()) {
    repeat(atomic->getValueType(), 1);
  } else if (const auto* vector = type->getAs<clang::VectorType>()) {
    repeat(vector->getElementType(), vector->getNumElements());
  } else if (const auto* array = ast.getAsConstantArrayType(type)) {
    repeat(array->getElementType(), array->getZExtSize());
  } else if (is_cuda_half(type)) {
    fields.push_back({Scalar::F16, offset});
  } else if (const auto* record = type->getAsRecordDecl()) {
    if (const auto* derived = llvm::dyn_cast<clang::CXXRecordDecl>(record)) {
      for (const clang::CXXBaseSpecifier& base : derived->bases()) {
        if (base.isVirtual()) continue;
        const clang::CharUnits start = ast.getASTRecordLayout(derived).getBaseClassOffset(
            base.getType()->getAsCXXRecordDecl());
        flatten(ast, base.getType(), offset + start.getQuantity(), fields);
      }
    }
    for (const auto* member : described_members(ast, *record)) {
      const auto start = ast.toCharUnitsFromBits(ast.getFieldOffset(member)).getQuantity();
      flatten(ast, member->getType(), offset + start, fields);
    }
  } else if (type->isScalarType()) {
    fields.push_back({scalar_of(ast, type), offset});
  }
}

Type describe_type(const clang::ASTContext& ast, clang::QualType type) {
  if (type->isIncompleteType() || bytes_in(ast, type) == 0) return scalar_type(Scalar::U8);
  Type described{.name = type.getUnqualifiedType().getAsString(ast.getPrintingPolicy()),
                 .size = bytes_in(ast, type),
                 .is_struct = type->isRecordType() && !is_cuda_number(ast, type)};
  flatten(ast, type, 0, described.fields);
  return described;
}

Passing passing_of(clang::QualType type) {
  if (type->isOpenCLSpecificType()) return Passing::Opaque;
  if (!type->isPointerType()) return Passing::Value;
  switch (type->getPointeeType().getAddressSpace()) {
    case clang::LangAS::opencl_constant: return Passing::Constant;
    case clang::LangAS::opencl_local: return Passing::Local;
    default: return Passing::Global;
  }
}

std::optional<std::string> name_as_typed(clang::ASTContext& ast,
                                         const clang::FunctionDecl& kernel) {
  const auto* wanted = ast.getTranslationUnitDecl()
                           ->lookup(&ast.Idents.get(kWantedNamespace))
                           .find_first<clang::NamespaceDecl>();
  if (!wanted) return std::nullopt;
  for (clang::Decl* declaration : wanted->decls()) {
    auto* pointer = llvm::dyn_cast<clang::VarDecl>(declaration);
    if (pointer &&
        clang::declaresSameEntity(pointer->getInit()->getReferencedDeclOfCallee(), &kernel)) {
      return pointer->getAttr<clang::AnnotateAttr>()->getAnnotation().str();
    }
  }
  return std::nullopt;
}

std::string kernel_name(clang::ASTContext& ast, const clang::FunctionDecl& kernel) {
  if (auto name = name_as_typed(ast, kernel)) return *name;
  clang::PrintingPolicy policy = ast.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  std::string name;
  llvm::raw_string_ostream stream(name);
  kernel.getNameForDiagnostic(stream, policy, /*Qualified=*/true);
  return name;
}

Signature signature_of(clang::ASTContext& ast, const clang::FunctionDecl& kernel,
                       llvm::StringRef symbol) {
  const clang::PresumedLoc place = ast.getSourceManager().getPresumedLoc(kernel.getLocation());
  Signature signature{.name = kernel_name(ast, kernel),
                      .where = {place.getFilename(), place.getLine(), place.getColumn()},
                      .symbol = symbol.str()};
  for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
    const clang::QualType type = parameter->getType();
    signature.parameters.push_back(
        {parameter->getNameAsString(), passing_of(type),
         describe_type(ast, type->isPointerType() ? type->getPointeeType() : type)});
  }
  if (const auto* size = kernel.getAttr<clang::ReqdWorkGroupSizeAttr>()) {
    signature.required_local_size = Size3{size->getXDim(), size->getYDim(), size->getZDim()};
  }
  return signature;
}

/// Clang's own metadata holds the address of a declaration, as an integer.
template <typename Variable>
void label_variable(Variable& variable, const llvm::MDOperand& address,
                    const clang::ASTContext& ast) {
  const auto* declaration = llvm::dyn_cast<clang::VarDecl>(reinterpret_cast<const clang::Decl*>(
      llvm::mdconst::extract<llvm::ConstantInt>(address)->getZExtValue()));
  if (!declaration) return;
  const clang::QualType element = ast.getBaseElementType(declaration->getType());
  if (element->isIncompleteType()) return;
  llvm::LLVMContext& context = variable.getContext();
  auto* bytes = llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), bytes_in(ast, element));
  variable.setMetadata(
      kVariableMetadata,
      llvm::MDNode::get(context, {llvm::MDString::get(context, declaration->getName()),
                                  llvm::ConstantAsMetadata::get(bytes)}));
}

}  // namespace

std::string instantiation_of(const std::vector<std::string>& kernels) {
  if (kernels.empty()) return {};
  std::string code = fmt::format("\n\nnamespace {} {{\n", kWantedNamespace);
  for (size_t i = 0; i < kernels.size(); ++i) {
    code += fmt::format(R"code([[clang::annotate(R"name({0})name")]]
#line 1 "--kernel"
auto* __kernel{1} = &{0};
)code",
                        kernels[i], i);
  }
  return code + "}\n";
}

std::vector<Signature> kernel_signatures(clang::CodeGenerator& generator, clang::ASTContext& ast) {
  std::vector<std::pair<const clang::FunctionDecl*, llvm::StringRef>> kernels;
  for (const llvm::Function& code : *generator.GetModule()) {
    const auto* function = llvm::dyn_cast_or_null<clang::FunctionDecl>(
        generator.GetDeclForMangledName(code.getName()));
    if (function && !code.isDeclaration() &&
        (function->hasAttr<clang::OpenCLKernelAttr>() ||
         function->hasAttr<clang::CUDAGlobalAttr>())) {
      kernels.emplace_back(function, code.getName());
    }
  }
  llvm::sort(kernels, [&](const auto& a, const auto& b) {
    if (a.first->getLocation() == b.first->getLocation()) return a.second < b.second;
    return ast.getSourceManager().isBeforeInTranslationUnit(a.first->getLocation(),
                                                            b.first->getLocation());
  });
  std::vector<Signature> signatures;
  signatures.reserve(kernels.size());
  for (const auto& [kernel, symbol] : kernels)
    signatures.push_back(signature_of(ast, *kernel, symbol));
  return signatures;
}

void strip_library_lines(clang::CodeGenerator& generator, const clang::ASTContext& ast) {
  for (llvm::Function& code : *generator.GetModule()) {
    const clang::Decl* function = generator.GetDeclForMangledName(code.getName());
    if (function && !function->hasAttr<clang::CUDAGlobalAttr>() &&
        ast.getSourceManager().isInSystemHeader(function->getLocation())) {
      llvm::stripDebugInfo(code);
    }
  }
}

void label_variables(llvm::Module& module, const clang::ASTContext& ast) {
  if (llvm::NamedMDNode* globals = module.getNamedMetadata("clang.global.decl.ptrs")) {
    for (const llvm::MDNode* pair : globals->operands()) {
      if (auto* global =
              llvm::mdconst::dyn_extract_or_null<llvm::GlobalVariable>(pair->getOperand(0))) {
        label_variable(*global, pair->getOperand(1), ast);
      }
    }
    globals->eraseFromParent();
  }
  const unsigned declaration_kind = module.getMDKindID("clang.decl.ptr");
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (const llvm::MDNode* node = instruction.getMetadata(declaration_kind)) {
        label_variable(instruction, node->getOperand(0), ast);
        instruction.setMetadata(declaration_kind, nullptr);
      }
    }
  }
}

}  // namespace toofast
