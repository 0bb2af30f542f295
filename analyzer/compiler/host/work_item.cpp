#include "analyzer/compiler/host/work_item.hpp"

#include <llvm/IR/Module.h>

namespace toofast {
namespace {

llvm::Function* declare_start(llvm::Module& module) {
  llvm::LLVMContext& context = module.getContext();
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(context),
                                       {llvm::PointerType::get(context, 0)}, false);
  auto* function =
      llvm::Function::Create(type, llvm::Function::ExternalLinkage, kStartFunction, module);
  function->setDoesNotThrow();
  return function;
}

}  // namespace

WorkItem::WorkItem(llvm::Function& kernel, KernelMap& map)
    : kernel_(kernel),
      map_(map),
      function_(declare_start(*kernel.getParent())),
      end_(llvm::BasicBlock::Create(kernel.getContext(), "end")) {
  function_->splice(function_->end(), &kernel);
  for (llvm::BasicBlock& block : *function_) {
    if (!llvm::isa<llvm::ReturnInst, llvm::UnreachableInst>(block.getTerminator())) continue;
    block.getTerminator()->eraseFromParent();
    llvm::IRBuilder<>(&block).CreateBr(end_);
  }
  end_->insertInto(function_);
  llvm::IRBuilder<>(end_).CreateRetVoid();

  llvm::IRBuilder<> builder(&function_->front().front());
  for (llvm::Argument& argument : kernel.args()) {
    if (argument.getType()->isPointerTy() || argument.use_empty()) continue;
    llvm::Value* bytes = hook(builder, "toofast_argument", builder.getPtrTy(), argument.getArgNo());
    argument.replaceAllUsesWith(
        builder.CreateAlignedLoad(argument.getType(), bytes, llvm::Align()));
  }
}

llvm::Value* WorkItem::call_hook(llvm::IRBuilder<>& builder, llvm::StringRef name,
                                 llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments) const {
  llvm::SmallVector<llvm::Type*> parameters;
  for (const llvm::Value* argument : arguments) parameters.push_back(argument->getType());
  auto* type = llvm::FunctionType::get(result, parameters, false);
  return builder.CreateCall(function_->getParent()->getOrInsertFunction(name, type), arguments);
}

void WorkItem::stop_before(llvm::Instruction* next, const Stop& stop, llvm::Value* fence_flags) {
  const auto number = static_cast<uint32_t>(map_.stops.size());
  map_.stops.push_back(stop);

  llvm::BasicBlock* before = next->getParent();
  llvm::BasicBlock* after = before->splitBasicBlock(next);
  before->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(before);
  hook(builder, "toofast_stop", builder.getVoidTy(), number, fence_flags);
  if (stop.kind == Stop::Kind::Endless || stop.kind == Stop::Kind::Trap) {
    builder.CreateBr(end_);
    return;
  }
  llvm::Value* outcome = builder.CreateIntrinsic(
      llvm::Intrinsic::coro_suspend, {},
      {llvm::ConstantTokenNone::get(builder.getContext()), builder.getFalse()});
  builder.CreateSwitch(outcome, end_)->addCase(builder.getInt8(0), after);
  map_.suspends = true;
}

void WorkItem::make_coroutine() {
  llvm::IRBuilder<> builder(&function_->front().front());
  llvm::Value* null = llvm::ConstantPointerNull::get(builder.getPtrTy());
  llvm::Value* id = builder.CreateIntrinsic(llvm::Intrinsic::coro_id, {},
                                            {builder.getInt32(0), null, null, null});
  llvm::Value* size = builder.CreateIntrinsic(llvm::Intrinsic::coro_size, builder.getInt64Ty(), {});
  llvm::Value* memory = hook(builder, "toofast_frame", builder.getPtrTy(), size);
  llvm::Value* frame = builder.CreateIntrinsic(llvm::Intrinsic::coro_begin, {}, {id, memory});

  builder.SetInsertPoint(end_->getTerminator());
  builder.CreateIntrinsic(
      llvm::Intrinsic::coro_end, {},
      {frame, builder.getFalse(), llvm::ConstantTokenNone::get(builder.getContext())});
  function_->setPresplitCoroutine();
}

void WorkItem::finish() {
  kernel_.replaceAllUsesWith(llvm::PoisonValue::get(kernel_.getType()));
  kernel_.eraseFromParent();
  if (map_.suspends) make_coroutine();
}

}  // namespace toofast
