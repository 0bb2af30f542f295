#include "cli/planner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/arguments.hpp"
#include "cli/kernel_choice.hpp"
#include "cli/steps.hpp"
#include "model/nearest.hpp"
#include "model/quantity.hpp"

namespace toofast {
namespace {

/// For each parameter, what the user gave it, or null.
using Given = std::vector<const Setting*>;

const Signature& tested_kernel(const Benchmark& benchmark, std::span<const Signature> kernels) {
  return choose_kernel(kernels, benchmark.launch.kernel, *benchmark.source,
                       benchmark.origin.empty() ? "--kernel NAME" : "'kernel'");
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

Given given_arguments(const Benchmark& benchmark, const Signature& kernel) {
  Given given(kernel.parameters.size());
  assign(benchmark.launch.arguments, /*are_values=*/true, kernel, given);
  for (const Binding& buffer : benchmark.buffers) {
    const bool is_references =
        std::ranges::count(kernel.parameters, buffer.name, &Parameter::name) == 0 &&
        steps_mention(benchmark.validation.reference_steps, buffer.name);
    if (!is_references) assign({&buffer, 1}, /*are_values=*/false, kernel, given);
  }
  return given;
}

std::vector<std::string> scalars_not_in(const Given& given, const Signature& kernel) {
  std::vector<std::string> names;
  for (size_t i = 0; i < given.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    if (given[i] == nullptr && parameter.passing == Passing::Value) names.push_back(parameter.name);
  }
  return names;
}

/// The same for a manifest.
std::string key_for(const Signature& kernel, size_t position) {
  const bool is_value = kernel.parameters[position].passing == Passing::Value;
  return fmt::format("{}.{}", is_value ? "args" : "buffers", name_at(kernel, position));
}

/// Names all that is missing at once, so that one more try is enough.
void require_all(const Signature& kernel, const Given& given, bool in_manifest) {
  std::string missing;
  for (size_t i = 0; i < given.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    const bool local = parameter.passing == Passing::Local;
    if (given[i] != nullptr || (parameter.passing != Passing::Value && !local)) continue;
    missing +=
        fmt::format("\n  add {}  ({}{})", in_manifest ? key_for(kernel, i) : flag_for(kernel, i),
                    parameter.type.name, local ? " elements of local memory" : "");
  }
  if (!missing.empty()) throw InputError("kernel {} lacks arguments{}", kernel.name, missing);
}

void check_same_parameters(const Signature& kernel, const Signature& reference,
                           const std::string& origin) {
  if (kernel.parameters.size() != reference.parameters.size()) {
    throw InputError(
        "{}: a reference takes the kernel's arguments, but these are {}({}) and {}({})", origin,
        kernel.name, fmt::join(names_of(kernel.parameters), ", "), reference.name,
        fmt::join(names_of(reference.parameters), ", "));
  }
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    if (takes_the_same(kernel.parameters[i], reference.parameters[i])) continue;
    throw InputError(
        "{}: a reference takes the kernel's arguments, but '{}' is {} in {} and {} in {}", origin,
        name_at(kernel, i), declared_type(kernel.parameters[i]), kernel.name,
        declared_type(reference.parameters[i]), reference.name);
  }
}

}  // namespace

Plan plan_benchmark(const Benchmark& benchmark, std::span<const Signature> kernels,
                    const Room& room) {
  const Signature& kernel = tested_kernel(benchmark, kernels);
  Given given = given_arguments(benchmark, kernel);
  const std::vector<Binding> implied =
      implied_arguments(benchmark.scope, scalars_not_in(given, kernel));
  assign(implied, /*are_values=*/true, kernel, given);
  const bool in_manifest = !benchmark.origin.empty();
  require_all(kernel, given, in_manifest);
  if (in_manifest && !benchmark.launch.global && !benchmark.launch.grid) {
    throw InputError("the launch has no size; add 'global', in work-items");
  }

  Plan plan{.kernels = {{source_for(*benchmark.source, benchmark.launch.kernel), kernel}}};
  Launch launch{
      .range = plan_range(benchmark.launch, kernel, room.group, benchmark.source->language()),
      .shared_bytes = plan_shared(benchmark.launch, *benchmark.source)};
  for (size_t i = 0; i < given.size(); ++i) {
    launch.arguments.push_back(plan_argument(kernel, i, given[i], plan.buffers));
  }
  plan.launches.push_back(std::move(launch));
  check_buffers_fit(plan.buffers, room.buffer_bytes);
  if (benchmark.seed) plan.seed = benchmark.seed->read(parse_count);
  return plan;
}

std::vector<std::string> open_scalars(const Benchmark& benchmark,
                                      std::span<const Signature> kernels) {
  const Signature& kernel = tested_kernel(benchmark, kernels);
  return scalars_not_in(given_arguments(benchmark, kernel), kernel);
}

Plan plan_reference(const Benchmark& benchmark, Plan plan, const Source& source,
                    const OptionalSetting& name, std::span<const Signature> kernels,
                    const Room& room) {
  const std::string& origin = benchmark.validation.reference->origin;
  const Signature& reference = choose_kernel(kernels, name, source, origin + " FILE:NAME");
  check_same_parameters(plan.kernels[0].signature, reference, origin);
  plan.kernels[0] = {source, reference};
  if (reference.required_local_size) {
    plan.launches[0].range = plan_range(benchmark.launch, reference, room.group, source.language());
  }
  return plan;
}

const Buffer& buffer_named(const Binding& binding, const Plan& plan) {
  const auto named = std::ranges::find(plan.buffers, binding.name, &Buffer::name);
  if (named != plan.buffers.end()) return *named;
  if (!plan.steps.empty()) {
    throw InputError("{}: the steps have no buffer '{}'; did you mean '{}'?", binding.value.origin,
                     binding.name, nearest_name(binding.name, names_of(plan.buffers)));
  }
  const Signature& kernel = plan.kernels[0].signature;
  const size_t position = position_of(binding, kernel);
  const auto* argument = std::get_if<BufferArgument>(&plan.launches[0].arguments[position]);
  if (argument != nullptr) return plan.buffers[argument->buffer];
  throw InputError("{}: '{}' is not a global or constant buffer", binding.value.origin,
                   name_at(kernel, position));
}

}  // namespace toofast
