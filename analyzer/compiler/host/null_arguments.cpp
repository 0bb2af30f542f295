#include "analyzer/compiler/host/passes.hpp"

namespace toofast {
namespace {

/// An address that is only offset and accessed can stay a constant, which is faster.
bool may_be_tested(const llvm::Value& pointer) {
  return llvm::any_of(pointer.users(), [](const llvm::User* user) {
    if (llvm::isa<llvm::AddrSpaceCastInst>(user)) return may_be_tested(*user);
    return llvm::isa<llvm::ICmpInst, llvm::PtrToIntInst, llvm::SelectInst, llvm::PHINode>(user);
  });
}

}  // namespace

std::vector<llvm::Argument*> survey_null_tests(llvm::Function& kernel) {
  std::vector<llvm::Argument*> tested;
  for (llvm::Argument& argument : kernel.args()) {
    // A struct that is passed by value is a pointer too, but into no named address space.
    const auto* type = llvm::dyn_cast<llvm::PointerType>(argument.getType());
    if (type != nullptr && type->getAddressSpace() != 0 && may_be_tested(argument))
      tested.push_back(&argument);
  }
  return tested;
}

void admit_null(WorkItem& item, const std::vector<llvm::Argument*>& tested) {
  llvm::IRBuilder<> builder(&item.function().front().front());
  for (llvm::Argument* argument : tested) {
    llvm::Value* value =
        item.hook(builder, "toofast_argument", builder.getPtrTy(), argument->getArgNo());
    llvm::Value* pointer = builder.CreateSelect(builder.CreateIsNull(value), argument,
                                                llvm::Constant::getNullValue(argument->getType()));
    argument->replaceUsesWithIf(pointer, [&](llvm::Use& use) { return use.getUser() != pointer; });
  }
}

}  // namespace toofast
