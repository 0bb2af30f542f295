#include "cli/gather/execution.hpp"

#include <algorithm>

#include "analyzer/compiler/jitter.hpp"
#include "model/vocabulary.hpp"

namespace toofast {
namespace {

/// Inputs that lead a kernel astray do so in most groups, so past this time a sample will do.
constexpr double kScreeningSeconds = 2;

/// Two roundings of one size cancel in half of the samples, so in all six for one element in 64.
constexpr uint32_t kJitterSamples = 6;

Known<Trace> trace_on(const Attempt& attempt, const Specimen& specimen, const Inputs& inputs,
                      TraceOptions options) {
  options.optimize = false;
  Known<Trace> trace = trace_in_stage(attempt, Stage::Validating, specimen,
                                      with_inputs(specimen.plan, inputs), options);
  if (!trace || inputs.are_own()) return trace;
  if (const std::optional<std::string> fault = spoiling_fault(*trace)) {
    return Missing{fmt::format("{} has {}", specimen.name(), *fault)};
  }
  return trace;
}

/// Where the observed buffers are after the last swap.
Holders observed_buffers(const Specimen& specimen, const Inputs& inputs) {
  Holders observed;
  for (const Buffer& buffer : specimen.plan.buffers) {
    if (inputs.named(buffer.name).observed)
      observed[buffer.name] = *specimen.holder_of(buffer.name);
  }
  return observed;
}

/// The first trace had no poison, and buffers only as long as its own reach. Often that changes
/// nothing, and it need not be repeated.
bool first_trace_serves(const Specimen& specimen, const Inputs& inputs) {
  return inputs.are_own() &&
         std::ranges::all_of(observed_buffers(specimen, inputs), [&](const auto& observed) {
           const BufferTrace& traced = specimen.trace->buffers[observed.second];
           const Buffer& buffer = inputs.named(traced.name).buffer;
           return traced.contents && traced.count == buffer.count &&
                  (buffer.fill.kind != Fill::Kind::Poison ||
                   traced.stored.bytes() == traced.contents->bytes.size());
         });
}

void add_operations(const Trace& trace, Execution& execution) {
  const auto narrow = trace.operations_by_precision.find(Precision::Fp16);
  for (auto& [name, produced] : execution) {
    produced.operations = trace.operations.requested;
    if (narrow != trace.operations_by_precision.end()) {
      produced.narrow_operations = narrow->second.requested;
    }
  }
}

Known<Execution> execution_of(const Trace& trace, const Specimen& specimen, const Inputs& inputs) {
  if (trace.sampled_share < 1) {
    return Missing{fmt::format(
        "only a sample of the {}s of {} was traced; raise --timeout, or use 'run'",
        vocabulary(specimen.plan.kernels.back().source.language()).group, specimen.name())};
  }
  Execution execution;
  for (const auto& [name, i] : observed_buffers(specimen, inputs)) {
    const BufferTrace& traced = trace.buffers[i];
    execution[name] = {traced.contents.value(), traced.stored};
  }
  add_operations(trace, execution);
  return execution;
}

void add_footprints(const Trace& trace, const Specimen& specimen, Execution& execution) {
  if (trace.sampled_share < 1) return;
  for (auto& [name, produced] : execution) {
    produced.stored = trace.buffers[*specimen.holder_of(name)].stored;
  }
}

}  // namespace

Known<Execution> execute_in_tracer(const Attempt& attempt, const Specimen& specimen,
                                   const Inputs& inputs) {
  if (!specimen.trace) return Missing{specimen.trace.reason()};
  if (specimen.trace->sampled_share < 1) return execution_of(*specimen.trace, specimen, inputs);
  if (!specimen.is_fully_traced()) return Missing{"a fault cut the launch short"};
  if (first_trace_serves(specimen, inputs)) return execution_of(*specimen.trace, specimen, inputs);
  TraceOptions options = attempt.tracing;
  options.keep_contents = true;
  const Known<Trace> trace = trace_on(attempt, specimen, inputs, options);
  if (!trace) return Missing{trace.reason()};
  return execution_of(*trace, specimen, inputs);
}

std::vector<Execution> execute_with_jitter(const Attempt& attempt, const Specimen& specimen,
                                           const Inputs& inputs) {
  if (!specimen.is_fully_traced()) return {};
  TraceOptions options = attempt.tracing;
  options.keep_contents = true;
  std::vector<Execution> samples;
  for (uint32_t salt = 1; salt <= kJitterSamples; ++salt) {
    Specimen other{.plan = specimen.plan, .holders = specimen.holders};
    for (const Program& program : specimen.programs)
      other.programs.push_back(jittered(program, salt));
    const Known<Trace> trace = trace_on(attempt, other, inputs, options);
    if (!trace || trace->sampled_share < 1 || spoiling_fault(*trace)) return {};
    samples.push_back(*execution_of(*trace, other, inputs));
  }
  return samples;
}

std::variant<Execution, DeviceFailure> launch_on_device(const Attempt& attempt, Device& device,
                                                        const Specimen& specimen,
                                                        const Inputs& inputs) {
  const Holders holders = observed_buffers(specimen, inputs);
  std::vector<size_t> observed;
  for (const auto& [name, holder] : holders) observed.push_back(holder);
  attempt.status.enter(Stage::Comparing);
  const auto outcome =
      device.execute(with_inputs(specimen.plan, inputs), attempt.tracing.timeout_seconds, observed);
  if (const auto* failure = std::get_if<DeviceFailure>(&outcome)) return *failure;
  Execution execution;
  for (size_t n = 0; const auto& [name, holder] : holders) {
    execution[name].contents = std::get<std::vector<Array>>(outcome)[n++];
  }
  if (specimen.trace) add_operations(*specimen.trace, execution);
  if (inputs.are_own() && specimen.trace) add_footprints(*specimen.trace, specimen, execution);
  return execution;
}

Known<Execution> execute_on_device(const Attempt& attempt, const Specimen& specimen,
                                   const Inputs& inputs) {
  Device* device = driver_for(attempt, specimen);
  if (device == nullptr) return execute_in_tracer(attempt, specimen, inputs);
  Known<Trace> screened = Missing{"the inputs were not screened"};
  if (!inputs.are_own() && specimen.trace) {
    TraceOptions options = attempt.tracing;
    options.keep_contents = false;
    options.timeout_seconds = std::min(options.timeout_seconds, kScreeningSeconds);
    screened = trace_on(attempt, specimen, inputs, options);
    if (!screened) return Missing{screened.reason()};
  }
  auto outcome = launch_on_device(attempt, *device, specimen, inputs);
  if (const auto* failure = std::get_if<DeviceFailure>(&outcome)) {
    return Missing{fmt::format("{} failed on the device: {}", specimen.name(), failure->detail)};
  }
  auto& execution = std::get<Execution>(outcome);
  if (screened) add_footprints(*screened, specimen, execution);
  return std::move(execution);
}

}  // namespace toofast
