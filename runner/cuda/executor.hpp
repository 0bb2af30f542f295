#pragma once

#include "runner/worker/backend.hpp"

namespace toofast::cuda {

/// A call that the driver refuses throws `CallError`.
std::unique_ptr<Executor> open_executor(const DeviceInfo& device);

}  // namespace toofast::cuda
