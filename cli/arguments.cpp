#include "cli/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>
#include <vector>

#include "cli/expression.hpp"
#include "cli/values.hpp"
#include "formats/npy.hpp"
#include "model/nearest.hpp"
#include "model/quantity.hpp"

namespace toofast {
namespace {

/// Far more than any device has: GPUs have under 256 KiB, and CPU drivers a few MiB.
constexpr uint64_t kMaxLocalBytes = uint64_t{16} << 20;

uint64_t parse_length(std::string_view text) {
  const uint64_t count = parse_count(text);
  if (count == 0) throw InputError("a buffer needs at least one element");
  return count;
}

LocalArgument parse_local(const Type& element, std::string_view text) {
  if (text.find(':') != std::string_view::npos) {
    throw InputError("local memory starts undefined, and takes no fill");
  }
  const double bytes = static_cast<double>(parse_length(text)) * element.size;
  if (bytes > kMaxLocalBytes) {
    throw InputError("{} of local memory is past the limit of {}", format_capacity(bytes),
                     format_capacity(kMaxLocalBytes));
  }
  return {static_cast<uint64_t>(bytes)};
}

void load_buffer(const std::string& path, Buffer& buffer) {
  const Array array =
      fit_npy(read_npy(path), buffer.name, buffer.element, std::nullopt, NpyUse::Contents);
  if (array.count() == 0)
    throw InputError("{} is empty; a buffer needs at least one element", path);
  buffer.count = array.count();
  buffer.fill = {.kind = Fill::Kind::Bytes,
                 .bytes = std::make_shared<const std::vector<std::byte>>(array.bytes.begin(),
                                                                         array.bytes.end()),
                 .given = true};
}

}  // namespace

size_t position_of(const Binding& binding, const Signature& kernel) {
  const std::string& origin = binding.value.origin;
  const std::vector<std::string> names = names_of(kernel.parameters);
  if (names.empty()) throw InputError("{}: kernel {} has no parameters", origin, kernel.name);
  if (const auto found = std::ranges::find(names, binding.name); found != names.end()) {
    return found - names.begin();
  }
  size_t position = names.size();
  const char* end = binding.name.data() + binding.name.size();
  if (std::from_chars(binding.name.data(), end, position).ptr != end) {
    throw InputError("{}: kernel {} has no parameter '{}'; did you mean '{}'?", origin, kernel.name,
                     binding.name, nearest_name(binding.name, names));
  }
  if (position >= names.size()) {
    throw InputError("{}: the parameters of kernel {} are numbered 0 to {}", origin, kernel.name,
                     names.size() - 1);
  }
  return position;
}

std::string name_at(const Signature& kernel, size_t position) {
  const std::string& name = kernel.parameters[position].name;
  return name.empty() ? std::to_string(position) : name;
}

std::vector<Binding> implied_arguments(const Scope& scope, std::span<const std::string> open) {
  std::vector<Binding> implied;
  for (const NamedValue& value : scope) {
    if (std::ranges::count(open, value.name) == 0) continue;
    const bool rounded = value.computed && std::abs(*value.number) > kLargestExact;
    implied.push_back({value.name, {value.text, "argument " + value.name, rounded}});
  }
  return implied;
}

void parse_buffer(std::string_view text, Buffer& buffer) {
  if (names_a_file(text)) {
    load_buffer(std::string(text), buffer);
    return;
  }
  const size_t colon = text.find(':');
  if (colon != 0) buffer.count = parse_length(text.substr(0, colon));
  if (colon == std::string_view::npos) return;
  buffer.fill = parse_fill(buffer.element, text.substr(colon + 1));
  buffer.fill.given = true;
  if (buffer.fill.kind == Fill::Kind::Permutation && !buffer.count) {
    throw InputError("a permutation needs a count");
  }
}

Argument plan_argument(const Signature& kernel, size_t position, const Setting* given,
                       std::vector<Buffer>& buffers) {
  const Type& type = kernel.parameters[position].type;
  if (given != nullptr && given->rounded &&
      !std::ranges::all_of(type.fields, is_float, &Field::scalar)) {
    throw InputError("{}: an expression is exact only up to 2^53; write the integer out",
                     given->origin);
  }
  switch (kernel.parameters[position].passing) {
    case Passing::Opaque: return ValueArgument{};
    case Passing::Value:
      return given->read([&](auto& text) { return ValueArgument{encode_value(type, text)}; });
    case Passing::Local: return given->read([&](auto& text) { return parse_local(type, text); });
    case Passing::Global:
    case Passing::Constant: break;
  }
  buffers.push_back({.name = name_at(kernel, position), .element = type});
  if (given != nullptr) given->read([&](auto& text) { parse_buffer(text, buffers.back()); });
  return BufferArgument{buffers.size() - 1};
}

void check_buffers_fit(std::span<const Buffer> buffers, uint64_t room) {
  const auto bytes = [](const Buffer& buffer) {
    return static_cast<double>(buffer.count.value_or(0)) * buffer.element.size;
  };
  double total = 0;
  for (const Buffer& buffer : buffers) total += bytes(buffer);
  if (total <= static_cast<double>(room)) return;
  const Buffer& largest = *std::ranges::max_element(buffers, {}, bytes);
  throw InputError(
      "the buffers take {}, and the memory at hand has room to trace {}\n"
      "  the largest is '{}': {} elements of {}",
      format_capacity(total), format_capacity(static_cast<double>(room)), largest.name,
      format_count(*largest.count), largest.element.name);
}

std::string declared_type(const Parameter& parameter) {
  switch (parameter.passing) {
    case Passing::Global: return "global " + parameter.type.name + "*";
    case Passing::Constant: return "constant " + parameter.type.name + "*";
    case Passing::Local: return "local " + parameter.type.name + "*";
    default: return parameter.type.name;
  }
}

bool takes_the_same(const Parameter& one, const Parameter& other) {
  const auto kind = [](Passing passing) {
    return passing == Passing::Constant ? Passing::Global : passing;
  };
  const auto layout = [](const Field& field) { return std::pair(field.scalar, field.offset); };
  return kind(one.passing) == kind(other.passing) && one.type.size == other.type.size &&
         std::ranges::equal(one.type.fields, other.type.fields, {}, layout, layout);
}

}  // namespace toofast
