#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/benchmark.hpp"
#include "model/plan.hpp"

// Settings held against a kernel's signature. All throw `InputError`.
namespace toofast {

template <typename Named>
std::vector<std::string> names_of(const Named& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

size_t position_of(const Binding& binding, const Signature& kernel);
std::string name_at(const Signature& kernel, size_t position);
std::string declared_type(const Parameter& parameter);

/// Names may differ, and a global buffer may be a constant one.
bool takes_the_same(const Parameter& one, const Parameter& other);

/// A scalar that was given no value takes that of its namesake in the scope.
std::vector<Binding> implied_arguments(const Scope& scope, std::span<const std::string> open);

/// FILE.npy, COUNT, COUNT:FILL, or :FILL for a buffer as long as the accesses need.
void parse_buffer(std::string_view text, Buffer& buffer);

/// A global or constant pointer adds a buffer of its own name to `buffers`.
Argument plan_argument(const Signature& kernel, size_t position, const Setting* given,
                       std::vector<Buffer>& buffers);

void check_buffers_fit(std::span<const Buffer> buffers, uint64_t room);

}  // namespace toofast
