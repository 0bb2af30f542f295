#include "cli/gather.hpp"

#include <algorithm>
#include <optional>

#include "analyzer/catalogue/catalogue.hpp"
#include "analyzer/rules/judge.hpp"
#include "cli/claim.hpp"
#include "cli/memory.hpp"
#include "cli/trial.hpp"
#include "formats/report.hpp"
#include "model/quantity.hpp"
#include "runner/device.hpp"

namespace toofast {
namespace {

/// The tracer keeps shadows beside the buffers, and the machine has other work too.
constexpr uint64_t kMemoryPerBufferByte = 3;

/// A comparison also holds the first contents, and both the kernel's and the reference's.
constexpr uint64_t kMemoryPerComparedByte = 6;

Evidence stated_evidence(const Benchmark& benchmark) {
  Evidence evidence{.name = benchmark.name, .claim = read_claim(benchmark.claim)};
  evidence.allowances = read_allowances(benchmark.allowances, rule_names());
  return evidence;
}

/// Compiles, traces and validates the kernel, and times it if there is a device.
void gather_kernel(const Attempt& attempt, Device* device, Evidence& evidence) {
  const Benchmark& benchmark = attempt.benchmark;
  if (attempt.died_while(Stage::Compiling)) {
    const OptionalSetting& kernel = benchmark.launch.kernel;
    if (evidence.name.empty())
      evidence.name = kernel ? kernel->text : benchmark.source->file.stem().string();
    evidence.plan = Plan{};
    evidence.trace = Missing{"the compiler " + attempt.earlier->cause};
    if (device != nullptr) evidence.timing = Missing{evidence.trace.reason()};
    return;
  }
  Dialect dialect;
  Room room{attempt.tracing.memory_bytes};
  if (device != nullptr) {
    dialect = device->info().dialect;
    room.group = {device->info().max_group_size, device->info().max_local_size};
  }
  Specimen kernel;
  kernel.programs.push_back(
      compile_in_stage(attempt, Stage::Compiling, *benchmark.source, dialect));
  kernel.plan = plan_benchmark(benchmark, kernel.programs[0].kernels, room);
  if (evidence.name.empty()) evidence.name = kernel.name();
  Validation validation = read_validation(attempt, kernel, dialect, room, evidence);

  TraceOptions options = attempt.tracing;
  options.keep_contents = device != nullptr || validation.is_asked();
  kernel.trace = trace_in_stage(attempt, Stage::Tracing, kernel, kernel.plan, options);
  if (device != nullptr) {
    trace_reference(attempt, /*keep_contents=*/false, validation, evidence);
    try_on_device(attempt, *device, kernel, validation, evidence);
  } else {
    if (kernel.is_fully_traced())
      trace_reference(attempt, /*keep_contents=*/true, validation, evidence);
    try_in_tracer(attempt, kernel, validation, evidence);
  }
  evidence.plan = std::move(kernel.plan);
  evidence.trace = std::move(kernel.trace);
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
    gather_kernel(attempt, nullptr, evidence);
  } else if (const OptionalSetting& actual = attempt.benchmark.validation.actual) {
    attempt.status.enter(Stage::Comparing);
    evidence.comparisons.push_back(compare_files(attempt.benchmark.validation));
    if (evidence.name.empty()) evidence.name = actual->text;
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
  evidence.limits = with_overrides(known_limits(device.info()), settings);
  gather_kernel(attempt, &device, evidence);
  evidence.claim = with_time(
      evidence.claim, evidence.timing ? std::optional(evidence.timing->median) : std::nullopt);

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
  const bool compares = benchmark.validation.reference || !benchmark.validation.expected.empty();
  TraceOptions tracing{.threads = threads,
                       .memory_bytes = memory_at_hand() /
                                       (compares ? kMemoryPerComparedByte : kMemoryPerBufferByte)};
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
    if (death ||
        (stage != Stage::Compiling && stage != Stage::Tracing && stage != Stage::Validating)) {
      throw std::logic_error(fmt::format("the analysis {} while {}", cause, describe(stage)));
    }
    death = Death{stage, cause};
  }
}

}  // namespace toofast
