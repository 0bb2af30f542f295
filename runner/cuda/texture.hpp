#pragma once

#include "model/plan.hpp"
#include "runner/cuda/driver.hpp"

namespace toofast::cuda {

/// A view of device memory, which must outlive it.
class TextureObject {
 public:
  TextureObject(const Texture& texture, Address address, size_t bytes);
  TextureObject(const TextureObject&) = delete;
  TextureObject& operator=(const TextureObject&) = delete;
  ~TextureObject() { cuTexObjectDestroy.status(handle_); }

  uint64_t handle() const { return handle_; }

 private:
  uint64_t handle_ = 0;
};

}  // namespace toofast::cuda
