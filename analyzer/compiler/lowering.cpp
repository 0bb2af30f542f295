#include "analyzer/compiler/lowering.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstrTypes.h>

#include "analyzer/compiler/passes/blame.hpp"
#include "analyzer/compiler/passes/passes.hpp"
#include "analyzer/compiler/passes/pipeline.hpp"

namespace toofast {
namespace {

void settle_attributes(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (const char* name : {"target-cpu", "target-features"}) function.removeFnAttr(name);
    function.removeFnAttr(llvm::Attribute::OptimizeNone);
    function.removeFnAttr(llvm::Attribute::NoInline);
    if (is_work_item_query(function.getName())) {
      // On a device these read a register.
      function.setNotConvergent();
      function.setSpeculatable();
      function.setNoSync();
    }
    // Clang marks every call convergent, which would pin it, and the loads behind it, in a loop.
    for (llvm::User* user : function.users()) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(user);
      if (!call || function.isConvergent()) continue;
      call->setNotConvergent();
      call->removeFnAttr(llvm::Attribute::NoBuiltin);
    }
  }
}

}  // namespace

Known<std::unique_ptr<llvm::Module>> inline_kernel(const Program& program,
                                                   const std::string& kernel,
                                                   llvm::LLVMContext& context) {
  auto parsed = llvm::parseBitcodeFile({program.bitcode, kernel}, context);
  if (!parsed) throw std::logic_error(llvm::toString(parsed.takeError()));
  std::unique_ptr<llvm::Module> module = std::move(*parsed);
  llvm::Function* entry = module->getFunction(kernel);
  if (!entry || entry->isDeclaration())
    return Missing{"the program has no code for `" + kernel + "`"};
  entry->setLinkage(llvm::Function::ExternalLinkage);

  isolate_kernel(*entry);
  if (is_cuda(*module)) entry = make_parameters_global(*entry);
  if (auto missing = find_recursion(*entry)) return *missing;
  for (llvm::Function& function : *module) narrow_swizzles(function);
  link_builtins(*module);
  if (auto missing = inline_calls(*entry)) return *missing;
  copy_struct_arguments(*entry);
  if (is_cuda(*module)) expose_address_spaces(*entry);
  promote_variables(*entry);
  resolve_generic_pointers(*entry);
  isolate_kernel(*entry);
  return module;
}

Known<std::unique_ptr<llvm::Module>> lower_kernel(const Program& program, const std::string& kernel,
                                                  llvm::LLVMContext& context) {
  auto module = inline_kernel(program, kernel, context);
  if (!module) return module;
  if (auto missing = find_untraceable(*(*module)->getFunction(kernel))) return *missing;
  settle_attributes(**module);
  return module;
}

Removals optimize_kernel(llvm::Module& module) {
  if (module.getNamedMetadata(kOptimizerDisabledMetadata)) return {};
  for (llvm::Function& function : module) expand_small_copies(function);
  return blame_passes(module, [&](llvm::PassInstrumentationCallbacks& callbacks) {
    GpuPipeline(&callbacks).optimize(module);
  });
}

Location location_of(const llvm::Instruction& instruction) {
  const llvm::DILocation* place = instruction.getDebugLoc().get();
  if (!place) return {};
  return {place->getFilename().str(), place->getLine(), place->getColumn()};
}

}  // namespace toofast
