#include "cli/pipeline.hpp"

#include <algorithm>

#include "cli/arguments.hpp"
#include "cli/kernel_choice.hpp"
#include "cli/steps.hpp"
#include "cli/substitution.hpp"
#include "model/nearest.hpp"
#include "model/quantity.hpp"

namespace toofast {
namespace {

const Setting* setting_named(std::span<const Binding> bindings, const std::string& name) {
  const auto found = std::ranges::find(bindings, name, &Binding::name);
  return found == bindings.end() ? nullptr : &found->value;
}

bool same_layout(const Type& one, const Type& other) {
  return takes_the_same({.type = one}, {.type = other});
}

/// As float and float4 are: a plain reference may check a vectorized kernel.
bool same_scalars(const Type& one, const Type& other) {
  const auto has_only_those = [&](const Type& type) {
    return std::ranges::all_of(
        type.fields, [&](const Field& field) { return field.scalar == one.fields[0].scalar; });
  };
  return has_only_those(one) && has_only_those(other);
}

/// For each parameter, the step's own argument, else the benchmark's, else null.
std::vector<const Setting*> arguments_of(const StepSettings& step, const Benchmark& benchmark,
                                         const Signature& kernel) {
  std::vector<const Setting*> given(kernel.parameters.size());
  for (const Binding& argument : step.launch.arguments) {
    const size_t position = position_of(argument, kernel);
    if (std::exchange(given[position], &argument.value) == nullptr) continue;
    throw InputError("{}: '{}' is given twice", argument.value.origin, name_at(kernel, position));
  }
  for (size_t i = 0; i < given.size(); ++i) {
    if (given[i] == nullptr)
      given[i] = setting_named(benchmark.launch.arguments, name_at(kernel, i));
  }
  return given;
}

LaunchSettings launch_of(const StepSettings& step, const Benchmark& benchmark) {
  LaunchSettings launch = step.launch;
  if (launch.global || launch.grid) return launch;
  launch.global = benchmark.launch.global;
  launch.grid = benchmark.launch.grid;
  if (!launch.local) launch.local = benchmark.launch.local;
  if (launch.global || launch.grid) return launch;
  throw InputError("{}: the launch has no size; add 'global', in work-items", step.origin);
}

class PipelinePlanner {
 public:
  /// `tested` is null unless the steps are a reference.
  PipelinePlanner(const Benchmark& benchmark, const Plan* tested, const Compile& compile,
                  const Room& room)
      : benchmark_(benchmark), tested_(tested), compile_(compile), room_(room) {
    if (tested != nullptr) plan_.buffers = tested->buffers;
    if (benchmark.seed) plan_.seed = benchmark.seed->read(parse_count);
  }

  Pipeline plan(std::span<const StepSettings> steps) && {
    for (const Turn& turn : unroll(steps, benchmark_.scope)) {
      Scope scope = benchmark_.scope;
      scope.insert(scope.end(), turn.counters.begin(), turn.counters.end());
      add_launch(*turn.step, scope);
      for (const SwapSetting* swap : turn.swaps) trade_names(*swap);
    }
    check_buffers_fit(plan_.buffers, room_.buffer_bytes);
    return {std::move(plan_), std::move(holders_), std::move(implied_)};
  }

 private:
  void add_launch(const StepSettings& step, Scope& scope) {
    const LaunchSettings settings = with_sizes(launch_of(step, benchmark_), scope);
    Launch launch{.kernel = kernel_index(step, settings.kernel)};
    const Signature& kernel = plan_.kernels[launch.kernel].signature;
    launch.range =
        plan_range(settings, kernel, room_.group, plan_.kernels[launch.kernel].source.language());
    launch.shared_bytes = plan_shared(settings, plan_.kernels[launch.kernel].source);
    launch.step = step_index(step, kernel);
    const std::vector<const Setting*> given = arguments_of(step, benchmark_, kernel);
    for (size_t i = 0; i < given.size(); ++i) {
      const Passing passing = kernel.parameters[i].passing;
      const bool is_buffer = passing == Passing::Global || passing == Passing::Constant;
      launch.arguments.push_back(is_buffer ? buffer_argument(step, kernel, i, given[i])
                                           : other_argument(step, kernel, i, given[i], scope));
    }
    plan_.launches.push_back(std::move(launch));
  }

  size_t kernel_index(const StepSettings& step, const OptionalSetting& name) {
    const Source source = source_for(step.source ? *step.source : benchmark_.source.value(), name);
    const Signature& chosen = choose_kernel(compile_(source).kernels, name, source,
                                            fmt::format("'kernel' at {}", step.origin));
    const auto known = std::ranges::find_if(plan_.kernels, [&](const Kernel& kernel) {
      return kernel.signature.name == chosen.name && kernel.source == source;
    });
    const size_t index = known - plan_.kernels.begin();
    if (known == plan_.kernels.end()) plan_.kernels.push_back({source, chosen});
    return index;
  }

  size_t step_index(const StepSettings& step, const Signature& kernel) {
    const auto [known, is_new] = step_indices_.try_emplace(&step, plan_.steps.size());
    if (!is_new) return known->second;
    const std::string& name = step.name.empty() ? kernel.name : step.name;
    std::string distinct = name;
    for (int n = 2; std::ranges::count(plan_.steps, distinct) > 0; ++n) {
      distinct = fmt::format("{}#{}", name, n);
    }
    plan_.steps.push_back(distinct);
    return known->second;
  }

  Argument other_argument(const StepSettings& step, const Signature& kernel, size_t position,
                          const Setting* given, Scope& scope) {
    const Parameter& parameter = kernel.parameters[position];
    if (parameter.passing == Passing::Opaque) return ValueArgument{};
    OptionalSetting value;
    if (parameter.passing == Passing::Local) {
      // Its length stands in `buffers`, under the name that is given or else its own, or right
      // here.
      const Setting* declared =
          setting_named(benchmark_.buffers, given != nullptr ? given->text : parameter.name);
      if (declared != nullptr) given = declared;
    } else if (given == nullptr) {
      for (const Binding& implied : implied_arguments(scope, {&parameter.name, 1})) {
        value = implied.value;
        if (std::ranges::count(implied_, implied.name) == 0) implied_.push_back(implied.name);
      }
    }
    if (given != nullptr) value = with_scalars(*given, scope);
    if (value) return plan_argument(kernel, position, &*value, plan_.buffers);
    throw InputError("{}: kernel {} lacks an argument; add args.{} ({})", step.origin, kernel.name,
                     name_at(kernel, position), declared_type(parameter));
  }

  Argument buffer_argument(const StepSettings& step, const Signature& kernel, size_t position,
                           const Setting* given) {
    const std::string own_name = name_at(kernel, position);
    const Setting name = given != nullptr ? *given : Setting{own_name, step.origin};
    const Type& type = kernel.parameters[position].type;
    std::optional<size_t> index = find_buffer(name.text);
    // A reference that wrote to a buffer of its own by oversight would prove nothing.
    if (!index) index = add_buffer(name, type, name.text == own_name && tested_ == nullptr);
    const Type& element = plan_.buffers[*index].element;
    if (same_layout(element, type) || (tested_ != nullptr && same_scalars(element, type))) {
      return BufferArgument{*index};
    }
    throw InputError("{}: '{}' holds {}, but '{}' of kernel {} is {}", name.origin, name.text,
                     element.name, own_name, kernel.name,
                     declared_type(kernel.parameters[position]));
  }

  std::optional<size_t> find_buffer(const std::string& name) const {
    if (const auto moved = holders_.find(name); moved != holders_.end()) return moved->second;
    const auto found = std::ranges::find(plan_.buffers, name, &Buffer::name);
    if (found == plan_.buffers.end()) return std::nullopt;
    return found - plan_.buffers.begin();
  }

  size_t add_buffer(const Setting& name, const Type& element, bool may_be_undeclared) {
    Buffer buffer{.name = name.text, .element = element};
    if (const Setting* declared = setting_named(benchmark_.buffers, name.text)) {
      declared->read([&](const std::string& text) { parse_buffer(text, buffer); });
    } else if (!may_be_undeclared) {
      refuse_buffer(name);
    }
    plan_.buffers.push_back(std::move(buffer));
    return plan_.buffers.size() - 1;
  }

  [[noreturn]] void refuse_buffer(const Setting& name) const {
    std::vector<std::string> names = names_of(benchmark_.buffers);
    for (const Buffer& buffer : plan_.buffers) names.push_back(buffer.name);
    throw InputError(
        "{}: there is no buffer '{}'{}\n  a pointer in 'args' takes a name from 'buffers'",
        name.origin, name.text,
        names.empty() ? "" : fmt::format("; did you mean '{}'?", nearest_name(name.text, names)));
  }

  void trade_names(const SwapSetting& swap) {
    std::optional<size_t> first = find_buffer(swap.first.text);
    std::optional<size_t> second = find_buffer(swap.second.text);
    if (!first && !second) {
      throw InputError("{}: no launch so far takes '{}' or '{}'", swap.first.origin,
                       swap.first.text, swap.second.text);
    }
    if (!first) first = add_buffer(swap.first, plan_.buffers[*second].element, false);
    if (!second) second = add_buffer(swap.second, plan_.buffers[*first].element, false);
    const Buffer& one = plan_.buffers[*first];
    const Buffer& other = plan_.buffers[*second];
    if (!same_layout(one.element, other.element)) {
      throw InputError("{}: '{}' holds {}, but '{}' holds {}", swap.first.origin, swap.first.text,
                       one.element.name, swap.second.text, other.element.name);
    }
    holders_[swap.first.text] = *second;
    holders_[swap.second.text] = *first;
  }

  const Benchmark& benchmark_;
  const Plan* tested_;
  const Compile& compile_;
  const Room& room_;
  Plan plan_;
  Holders holders_;
  std::vector<std::string> implied_;
  std::map<const StepSettings*, size_t> step_indices_;
};

/// A misspelt name would leave the buffer that was meant without its length and its fill.
void check_buffers_are_used(const Benchmark& benchmark, const Plan& plan) {
  std::vector<std::string> taken = names_of(plan.buffers);
  for (const Kernel& kernel : plan.kernels) {
    for (const Parameter& parameter : kernel.signature.parameters) taken.push_back(parameter.name);
  }
  for (const auto& [name, value] : benchmark.buffers) {
    if (std::ranges::count(taken, name) > 0 || steps_mention(benchmark.steps, name) ||
        steps_mention(benchmark.validation.reference_steps, name))
      continue;
    throw InputError("{}: no step takes '{}'; did you mean '{}'?", value.origin, name,
                     nearest_name(name, taken));
  }
}

}  // namespace

Pipeline plan_pipeline(const Benchmark& benchmark, const Compile& compile, const Room& room) {
  Pipeline pipeline = PipelinePlanner(benchmark, nullptr, compile, room).plan(benchmark.steps);
  check_buffers_are_used(benchmark, pipeline.plan);
  return pipeline;
}

Pipeline plan_reference_steps(const Benchmark& benchmark, std::span<const StepSettings> steps,
                              const Plan& tested, const Compile& compile, const Room& room) {
  return PipelinePlanner(benchmark, &tested, compile, room).plan(steps);
}

}  // namespace toofast
