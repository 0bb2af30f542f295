#include "cli/planner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <string>
#include <vector>

#include "cli/values.hpp"
#include "model/nearest.hpp"
#include "model/quantity.hpp"

namespace toofast {
namespace {

/// Far more than any device has: GPUs have under 256 KiB, and CPU drivers a few MiB.
constexpr uint64_t kMaxLocalBytes = uint64_t{16} << 20;

/// For each parameter, what the user gave it, or null.
using Given = std::vector<const Setting*>;

template <typename Named>
std::vector<std::string> names_of(const Named& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

const Signature& choose_kernel(std::span<const Signature> kernels, const OptionalSetting& wanted,
                               const Source& source) {
  const std::string file = source.file.string();
  if (kernels.empty()) throw InputError("{} defines no kernel", file);
  const std::vector<std::string> names = names_of(kernels);
  if (!wanted) {
    if (kernels.size() == 1) return kernels[0];
    throw InputError("{} has {} kernels; choose one with --kernel NAME\n  kernels: {}", file,
                     names.size(), fmt::join(names, ", "));
  }
  const auto found = std::ranges::find(kernels, wanted->text, &Signature::name);
  if (found != kernels.end()) return *found;
  throw InputError("{}: {} has no kernel '{}'; did you mean '{}'?", wanted->origin, file,
                   wanted->text, nearest_name(wanted->text, names));
}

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

/// The flag that would give this parameter what it needs.
std::string flag_for(const Signature& kernel, size_t position) {
  const Parameter& parameter = kernel.parameters[position];
  const std::string name = name_at(kernel, position);
  if (parameter.passing != Passing::Value) return fmt::format("--buffer {}=COUNT", name);
  return fmt::format("--arg {}=VALUE{}", name, parameter.type.fields.size() > 1 ? ",..." : "");
}

void assign(std::span<const Binding> bindings, bool are_values, const Signature& kernel,
            Given& given) {
  for (const Binding& binding : bindings) {
    const size_t position = position_of(binding, kernel);
    const Passing passing = kernel.parameters[position].passing;
    if (passing != Passing::Opaque && (passing == Passing::Value) != are_values) {
      throw InputError("{}: '{}' is {} pointer; use {}", binding.value.origin,
                       name_at(kernel, position), are_values ? "a" : "not a",
                       flag_for(kernel, position));
    }
    if (given[position] != nullptr) {
      throw InputError("{}: '{}' is given twice", binding.value.origin, name_at(kernel, position));
    }
    given[position] = &binding.value;
  }
}

/// Names all that is missing at once, so that one more try is enough.
void require_all(const Signature& kernel, const Given& given) {
  std::string missing;
  for (size_t i = 0; i < given.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    const bool local = parameter.passing == Passing::Local;
    if (given[i] != nullptr || (parameter.passing != Passing::Value && !local)) continue;
    missing += fmt::format("\n  add {}  ({}{})", flag_for(kernel, i), parameter.type.name,
                           local ? " elements of local memory" : "");
  }
  if (!missing.empty()) throw InputError("kernel {} lacks arguments{}", kernel.name, missing);
}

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

/// COUNT, COUNT:FILL, or :FILL for a buffer as long as the accesses need.
void parse_buffer(std::string_view text, Buffer& buffer) {
  const size_t colon = text.find(':');
  if (colon != 0) buffer.count = parse_length(text.substr(0, colon));
  if (colon == std::string_view::npos) return;
  buffer.fill = parse_fill(buffer.element, text.substr(colon + 1));
  if (buffer.fill.kind == Fill::Kind::Permutation && !buffer.count) {
    throw InputError("a permutation needs a count");
  }
}

Argument plan_argument(const Signature& kernel, size_t position, const Setting* given,
                       std::vector<Buffer>& buffers) {
  const Type& type = kernel.parameters[position].type;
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

}  // namespace

Plan plan_benchmark(const Benchmark& benchmark, std::span<const Signature> kernels,
                    const Room& room) {
  const Signature& kernel = choose_kernel(kernels, benchmark.launch.kernel, *benchmark.source);
  Given given(kernel.parameters.size());
  assign(benchmark.launch.arguments, /*are_values=*/true, kernel, given);
  assign(benchmark.buffers, /*are_values=*/false, kernel, given);
  require_all(kernel, given);

  Plan plan{.kernels = {{*benchmark.source, kernel}}};
  Launch launch{.range = plan_range(benchmark.launch, kernel, room.group)};
  for (size_t i = 0; i < given.size(); ++i) {
    launch.arguments.push_back(plan_argument(kernel, i, given[i], plan.buffers));
  }
  plan.launches.push_back(std::move(launch));
  check_buffers_fit(plan.buffers, room.buffer_bytes);
  if (benchmark.seed) plan.seed = benchmark.seed->read(parse_count);
  return plan;
}

}  // namespace toofast
