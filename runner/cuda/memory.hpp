#pragma once

#include "runner/cuda/driver.hpp"

namespace toofast::cuda {

/// Memory that kernels can reach: the device's own, or the host's, mapped for zero-copy use.
class Memory {
 public:
  Memory(size_t bytes, bool on_host) : bytes_(bytes) {
    if (on_host) {
      cuMemHostAlloc(&host_, bytes, kMappedToDevice);
      cuMemHostGetDevicePointer(&address_, host_, 0);
    } else {
      cuMemAlloc(&address_, bytes);
    }
  }
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): a driver that could allocate has these too
  ~Memory() { host_ != nullptr ? cuMemFreeHost.status(host_) : cuMemFree.status(address_); }

  Address address() const { return address_; }
  size_t bytes() const { return bytes_; }

 private:
  Address address_ = 0;
  void* host_ = nullptr;
  size_t bytes_;
};

}  // namespace toofast::cuda
