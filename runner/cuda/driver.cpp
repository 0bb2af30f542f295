#include "runner/cuda/driver.hpp"

#include <dlfcn.h>

#include "model/errors.hpp"

namespace toofast::cuda {

CallError::CallError(const char* call, int status)
    : std::runtime_error(fmt::format("{} returned {}", call, describe_status(status))),
      status_(status) {}

std::string describe_status(int status) {
  const char* name = nullptr;
  const char* meaning = nullptr;
  if (cuGetErrorName.status(status, &name) != 0 || cuGetErrorString.status(status, &meaning) != 0) {
    return fmt::format("CUDA error {}", status);
  }
  return fmt::format("{}: {}", name, meaning);
}

void* driver_symbol(const char* name) {
  static void* const kLibrary = dlopen("libcuda.so.1", RTLD_NOW);
  if (kLibrary == nullptr) throw DriverError("libcuda.so.1 is not installed");
  void* const symbol = dlsym(kLibrary, name);
  if (symbol == nullptr) throw DriverError("the driver is too old: it lacks {}", name);
  return symbol;
}

}  // namespace toofast::cuda
