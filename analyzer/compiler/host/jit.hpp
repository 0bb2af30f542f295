#pragma once

#include <llvm/ExecutionEngine/Orc/ThreadSafeModule.h>

#include <optional>

#include "analyzer/compiler/host/host_kernel.hpp"

namespace toofast {

/// Turns an instrumented module into `kernel`'s entry points, or says why it cannot run here.
std::optional<Missing> compile_for_host(llvm::orc::ThreadSafeModule module,
                                        const HookLibrary& hooks, HostKernel& kernel);

}  // namespace toofast
