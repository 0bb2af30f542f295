#pragma once

#include <llvm/Passes/PassBuilder.h>

namespace toofast {

/// What LLVM's passes need to run on NVPTX IR, with the cost model of a GPU and no C library.
class GpuPipeline {
 public:
  explicit GpuPipeline(llvm::PassInstrumentationCallbacks* callbacks = nullptr);
  /// For the IR and the costs of another GPU.
  explicit GpuPipeline(std::unique_ptr<llvm::TargetMachine> machine,
                       llvm::PassInstrumentationCallbacks* callbacks = nullptr);

  template <typename Pass>
  void run(Pass pass, llvm::Function& function) {
    pass.run(function, functions_);
  }
  void optimize(llvm::Module& module);

 private:
  std::unique_ptr<llvm::TargetMachine> machine_;
  llvm::PassBuilder builder_;
  llvm::LoopAnalysisManager loops_;
  llvm::FunctionAnalysisManager functions_;
  llvm::CGSCCAnalysisManager call_graph_;
  llvm::ModuleAnalysisManager modules_;
};

}  // namespace toofast
