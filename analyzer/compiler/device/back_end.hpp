#pragma once

#include <llvm/IR/Function.h>

#include <string>

#include "model/known.hpp"

namespace toofast {

/// The assembly of a lowered kernel, with LLVM's comments on lines and loops. A back end aborts on
/// what it cannot compile, so it runs in a child process; the kernel is left as it was.
Known<std::string> device_assembly(llvm::Function& kernel, const std::string& architecture);

}  // namespace toofast
