#include "analyzer/compiler/frontend/declarations.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>

#include "analyzer/compiler/lowering.hpp"

namespace toofast {
namespace {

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
  } else if (const auto* record = type->getAsRecordDecl()) {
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
                 .is_struct = type->isRecordType()};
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

Signature signature_of(const clang::ASTContext& ast, const clang::FunctionDecl& kernel) {
  const clang::PresumedLoc place = ast.getSourceManager().getPresumedLoc(kernel.getLocation());
  Signature signature{.name = kernel.getNameAsString(),
                      .where = {place.getFilename(), place.getLine(), place.getColumn()}};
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

std::vector<Signature> kernel_signatures(clang::ASTContext& ast) {
  std::vector<Signature> signatures;
  for (const clang::Decl* declaration : ast.getTranslationUnitDecl()->decls()) {
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    if (function && function->hasAttr<clang::OpenCLKernelAttr>() &&
        function->isThisDeclarationADefinition()) {
      signatures.push_back(signature_of(ast, *function));
    }
  }
  return signatures;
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
