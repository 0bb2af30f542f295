#pragma once

#include <string>
#include <utility>
#include <variant>

namespace toofast {

/// Why a piece of evidence is absent, as a clause for the report: "no device was named".
struct Missing {
  std::string reason;
};

/// A piece of evidence, or the reason that it is missing.
template <typename T>
class Known {
 public:
  Known(T value) : state_(std::move(value)) {}
  Known(Missing missing) : state_(std::move(missing)) {}

  explicit operator bool() const { return std::holds_alternative<T>(state_); }
  const T& operator*() const { return std::get<T>(state_); }
  T& operator*() { return std::get<T>(state_); }
  const T* operator->() const { return &**this; }
  T* operator->() { return &**this; }
  const std::string& reason() const { return std::get<Missing>(state_).reason; }

 private:
  std::variant<T, Missing> state_;
};

}  // namespace toofast
