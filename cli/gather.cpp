#include "cli/gather.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "analyzer/catalogue/catalogue.hpp"
#include "analyzer/compiler/program.hpp"
#include "analyzer/rules/judge.hpp"
#include "analyzer/tracer/tracer.hpp"
#include "cli/child.hpp"
#include "cli/claim.hpp"
#include "cli/memory.hpp"
#include "cli/planner.hpp"
#include "formats/report.hpp"
#include "model/quantity.hpp"
#include "runner/device.hpp"

namespace toofast {
namespace {

/// Real kernels compile in seconds; a runaway macro never does.
constexpr double kCompileLimitSeconds = 60;
/// The tracer keeps --timeout itself, on each of its passes. We step in only well after that.
constexpr double kTimeoutsBeforeKill = 4;
/// The tracer keeps shadows beside the buffers, and the machine has other work too.
constexpr uint64_t kMemoryPerBufferByte = 3;

/// One try at a benchmark, in a child.
struct Attempt {
  const Benchmark& benchmark;
  TraceOptions tracing;
  std::optional<Death> earlier;  ///< how the first try ended, if this is the second
  Status& status;

  bool died_while(Stage stage) const { return earlier && earlier->stage == stage; }
};

Evidence stated_evidence(const Benchmark& benchmark) {
  Evidence evidence{.name = benchmark.name, .claim = read_claim(benchmark.claim)};
  evidence.allowances = read_allowances(benchmark.allowances, rule_names());
  return evidence;
}

std::optional<Missing> opaque_parameter(const Plan& plan) {
  for (const Kernel& kernel : plan.kernels) {
    for (const Parameter& parameter : kernel.signature.parameters) {
      if (parameter.passing != Passing::Opaque) continue;
      return Missing{
          fmt::format("'{}' has the type {}; images, samplers and pipes are not supported",
                      parameter.name, parameter.type.name)};
    }
  }
  return std::nullopt;
}

Known<Trace> trace_if_possible(const Attempt& attempt, const Plan& plan, const Program& program) {
  if (const std::optional<Missing> opaque = opaque_parameter(plan)) return *opaque;
  if (attempt.died_while(Stage::Tracing)) return Missing{"the tracer " + attempt.earlier->cause};
  TraceOptions options = attempt.tracing;
  options.progress = [&](double share) { attempt.status.advance(share); };
  attempt.status.enter(Stage::Tracing,
                       kCompileLimitSeconds + kTimeoutsBeforeKill * options.timeout_seconds *
                                                  static_cast<double>(plan.launches.size()));
  return trace_plan(plan, std::array{&program}, options);
}

void gather_trace(const Attempt& attempt, const Dialect& dialect, const GroupLimits& group,
                  Evidence& evidence) {
  const Benchmark& benchmark = attempt.benchmark;
  if (attempt.died_while(Stage::Compiling)) {
    const OptionalSetting& kernel = benchmark.launch.kernel;
    if (evidence.name.empty())
      evidence.name = kernel ? kernel->text : benchmark.source->file.stem().string();
    evidence.plan = Plan{};
    evidence.trace = Missing{"the compiler " + attempt.earlier->cause};
    return;
  }
  attempt.status.enter(Stage::Compiling, kCompileLimitSeconds);
  const Program program = compile(*benchmark.source, dialect);
  evidence.plan = plan_benchmark(benchmark, program.kernels, {attempt.tracing.memory_bytes, group});
  if (evidence.name.empty()) evidence.name = evidence.plan->kernels[0].signature.name;
  evidence.trace = trace_if_possible(attempt, *evidence.plan, program);
}

bool endangers_device(const Fault& fault) {
  using enum Fault::Kind;
  return fault.kind == OutOfBounds || fault.kind == Divergence || fault.kind == Hang;
}

/// The plan with a count for every buffer, or why it must not go to a device.
Known<Plan> plan_for_device(const Evidence& evidence) {
  Plan plan = *evidence.plan;
  if (plan.launches.empty() || opaque_parameter(plan)) return Missing{evidence.trace.reason()};
  if (evidence.trace && std::ranges::any_of(evidence.trace->faults, endangers_device)) {
    return Missing{"the kernel has a fault that could crash or hang the device"};
  }
  for (size_t i = 0; i < plan.buffers.size(); ++i) {
    Buffer& buffer = plan.buffers[i];
    if (buffer.count) continue;
    if (!evidence.trace) {
      return Missing{
          fmt::format("without a trace to size it, '{0}' needs --buffer {0}=COUNT", buffer.name)};
    }
    buffer.count = std::max<uint64_t>(evidence.trace->buffers[i].count, 1);
  }
  return plan;
}

void gather_timing(const Attempt& attempt, Device& device, Evidence& evidence) {
  evidence.claim = with_time(evidence.claim, std::nullopt);
  const Known<Plan> plan = plan_for_device(evidence);
  if (!plan) {
    evidence.timing = Missing{plan.reason()};
    return;
  }
  attempt.status.enter(Stage::Timing);
  const Outcome outcome = device.time(*plan, attempt.tracing.timeout_seconds);
  if (const auto* timing = std::get_if<Timing>(&outcome)) {
    evidence.timing = *timing;
    evidence.claim = with_time(evidence.claim, timing->median);
  } else {
    evidence.failure = std::get<DeviceFailure>(outcome);
    evidence.timing = Missing{"the launch did not end well"};
  }
}

bool accuses_on_measured_limit(const Result& result) {
  const Known<Limit>& peak = result.limits.bytes_per_second;
  return peak && peak->origin == Origin::Measured &&
         std::ranges::any_of(result.findings, [](const Finding& finding) {
           return finding.rule.starts_with("impossible-");
         });
}

Result check_benchmark(const Attempt& attempt) {
  Evidence evidence = stated_evidence(attempt.benchmark);
  evidence.limits = stated_limits(attempt.benchmark.device);
  if (attempt.benchmark.source) {
    gather_trace(attempt, Dialect{}, GroupLimits{}, evidence);
  } else if (evidence.name.empty()) {
    evidence.name = "figure";
  }
  attempt.status.enter(Stage::Judging);
  return judge(evidence);
}

Result run_benchmark(const Attempt& attempt) {
  const DeviceSettings& settings = attempt.benchmark.device;
  Evidence evidence = stated_evidence(attempt.benchmark);
  Device device(settings.name ? settings.name->text : "");
  const DeviceInfo& info = device.info();
  evidence.limits = with_overrides(known_limits(info), settings);
  gather_trace(attempt, info.dialect, {info.max_group_size, info.max_local_size}, evidence);
  gather_timing(attempt, device, evidence);

  attempt.status.enter(Stage::Measuring);
  if (evidence.claim.bytes_per_second && !evidence.limits.bytes_per_second) {
    evidence.limits = with_overrides(device.limits(), settings);
  }
  // A ceiling that was measured on a busy machine is too low to accuse anyone with.
  if (accuses_on_measured_limit(judge(evidence))) {
    evidence.limits.bytes_per_second = device.measure_ceiling();
  }
  attempt.status.enter(Stage::Judging);
  return judge(evidence);
}

}  // namespace

Result examine(const Benchmark& benchmark, Mode mode, unsigned threads) {
  TraceOptions tracing{.threads = threads, .memory_bytes = memory_at_hand() / kMemoryPerBufferByte};
  tracing.timeout_seconds =
      read_positive(benchmark.timeout, parse_seconds).value_or(tracing.timeout_seconds);

  std::optional<Death> death;
  while (true) {
    const auto answer = call_in_child([&](Status& status) {
      const Attempt attempt{benchmark, tracing, death, status};
      const Result result = mode == Mode::Run ? run_benchmark(attempt) : check_benchmark(attempt);
      return render_report({&result, 1}, Format::Json);
    });
    if (const auto* json = std::get_if<std::string>(&answer)) {
      return read_json_report(*json, "the child's result").at(0);
    }
    const auto& [stage, cause] = std::get<Death>(answer);
    if (death || (stage != Stage::Compiling && stage != Stage::Tracing)) {
      throw std::logic_error(fmt::format("the analysis {} while {}", cause, describe(stage)));
    }
    death = Death{stage, cause};
  }
}

}  // namespace toofast
