#pragma once

#include <dlfcn.h>

namespace toofast {

/// One of the driver's own libraries, which a machine need not have.
class NvidiaLibrary {
 public:
  explicit NvidiaLibrary(const char* file) : handle_(dlopen(file, RTLD_NOW)) {}

  /// False where the library or the function is missing, or the call fails.
  template <typename... Args>
  bool call(const char* name, Args... args) const {
    void* const function = handle_ == nullptr ? nullptr : dlsym(handle_, name);
    return function != nullptr && reinterpret_cast<int (*)(Args...)>(function)(args...) == 0;
  }

 private:
  void* handle_;
};

}  // namespace toofast
