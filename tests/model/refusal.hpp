#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "model/errors.hpp"

namespace toofast {

inline std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(it was accepted)";
}

}  // namespace toofast

/// The expression throws an `InputError` with exactly this text.
#define EXPECT_REFUSAL(expression, text) \
  EXPECT_EQ(::toofast::refusal_of([&] { static_cast<void>(expression); }), text)
