#include "cli/commands.hpp"

#include <algorithm>

#include "cli/claim.hpp"
#include "cli/device_list.hpp"
#include "cli/examine.hpp"
#include "cli/output.hpp"
#include "cli/request.hpp"
#include "cli/sweep.hpp"
#include "cli/terminal.hpp"
#include "model/quantity.hpp"

namespace toofast {
namespace {

/// More than the largest machines have cores.
constexpr uint64_t kMaxJobs = 1024;

unsigned read_jobs(const OptionalSetting& setting) {
  const uint64_t jobs = read_positive(setting, parse_count).value_or(0);
  if (jobs > kMaxJobs) throw InputError("{}: the limit is {}", setting->origin, kMaxJobs);
  return static_cast<unsigned>(jobs);
}

Exit exit_for(std::span<const Result> results) {
  const Verdict worst = std::ranges::min_element(results, {}, &Result::verdict)->verdict;
  if (worst == Verdict::Plausible) return Exit::Plausible;
  return worst == Verdict::Unknown ? Exit::Unknown : Exit::Accused;
}

bool has_file(const Benchmark& benchmark) {
  return benchmark.source && !benchmark.source->file.empty();
}

/// A save must not cost the user a file that this very command reads or writes.
void check_saves(const Request& request) {
  const Benchmark& benchmark = request.benchmark;
  std::vector<std::filesystem::path> taken = request.output.files;
  taken.push_back(benchmark.source->file);
  for (const Binding& expected : benchmark.validation.expected)
    taken.emplace_back(expected.value.text);
  for (const auto& [name, file] : benchmark.validation.saved) {
    if (!benchmark.sweeps.empty()) {
      throw InputError("{}: each point of the sweep would overwrite {}", file.origin, file.text);
    }
    check_writable(file.text, file.origin);
    for (const std::filesystem::path& other : taken) {
      std::error_code unreadable;
      if (weakly_canonical(absolute(other, unreadable), unreadable) !=
          weakly_canonical(std::filesystem::absolute(file.text), unreadable))
        continue;
      throw InputError("{}: {} has another use in this command", file.origin, file.text);
    }
    taken.emplace_back(file.text);
  }
}

void check_kernel_validation(const ValidationSettings& validation) {
  if (validation.actual) {
    throw InputError("--actual is for 'check' without a kernel; a kernel's output is computed");
  }
  for (const Binding& expected : validation.expected) {
    if (!expected.name.empty()) continue;
    throw InputError("--expect: '{}' is not of the form NAME=FILE.npy", expected.value.text);
  }
}

void check_tolerances_apply(const ValidationSettings& validation) {
  const OptionalSetting& given = validation.atol ? validation.atol : validation.rtol;
  if (given && !validation.reference && validation.expected.empty()) {
    throw InputError("{} has nothing to apply to; add --reference or --expect", given->origin);
  }
}

void check_kernel_request(const Request& request) {
  check_kernel_validation(request.benchmark.validation);
  check_tolerances_apply(request.benchmark.validation);
  check_saves(request);
  if (const OptionalSetting& stated = request.benchmark.claim.working_set) {
    throw InputError("{} is for a figure without a kernel; a kernel's is traced", stated->origin);
  }
  for (const std::filesystem::path& file : request.output.files) {
    std::error_code absent;
    if (equivalent(file, request.benchmark.source->file, absent)) {
      throw InputError("-o: {} is the kernel's own file", file.string());
    }
  }
}

void check_bare_figure(const Benchmark& benchmark) {
  const LaunchSettings& launch = benchmark.launch;
  const ValidationSettings& validation = benchmark.validation;
  if (benchmark.source || launch.kernel || launch.global || launch.grid || launch.local ||
      !launch.arguments.empty() || !benchmark.buffers.empty() || validation.reference ||
      !validation.saved.empty() || benchmark.shows_code ||
      (!validation.actual && !validation.expected.empty() &&
       !validation.expected[0].name.empty())) {
    throw InputError("the flags describe a kernel, but its FILE is missing");
  }
  if (validation.expected.size() != (validation.actual ? 1 : 0)) {
    throw InputError("without a kernel, give one --actual FILE.npy and one --expect FILE.npy");
  }
  check_tolerances_apply(validation);
}

void check_claim_alone(const ClaimSettings& settings) {
  const Claim claim = read_claim(settings);
  if (claim.bytes_per_second || claim.flops_per_second) return;
  throw InputError(
      "nothing to check: give a kernel's FILE, or --bandwidth, or --bytes with --time\n"
      "  for operations: --flop-rate, or --flops with --time");
}

/// `run` takes its own time, so of a reported figure only the amounts are left.
void check_claim_for_run(const ClaimSettings& settings) {
  const Claim claim = read_claim(settings);
  const auto refuse = [](const char* rate, const char* amount_flag, const Setting& given) {
    throw InputError(
        "'run' measures the {} itself, and needs {}: what you count for one launch\n"
        "  to judge a reported {}, use 'check'",
        rate, amount_flag, given.origin);
  };
  if (settings.bandwidth && !claim.bytes) refuse("bandwidth", "--bytes", *settings.bandwidth);
  if (settings.flop_rate && !claim.flops) refuse("rate", "--flops", *settings.flop_rate);
}

/// Refuses a bad claim at any point before work is spent on the first.
Exit examine_and_report(const Request& request, Mode mode,
                        const std::function<void(const ClaimSettings&)>& check_claim) {
  const Output output(request.output);
  const std::vector<Benchmark> points = sweep_points(request.benchmark);
  for (const Benchmark& point : points) at_point(point, [&] { check_claim(point.claim); });
  const ClaimSettings& claim = request.benchmark.claim;
  if (mode == Mode::Run && (claim.time || claim.bandwidth || claim.flop_rate)) {
    complain("note", "'run' replaces the reported speed with its own; 'check' judges it");
  }
  const std::vector<Result> results = examine(points, mode, read_jobs(request.jobs));
  output.write([&](Format format, bool colour) { return render_report(results, format, colour); });
  return exit_for(results);
}

Exit run_command(const Request& request) {
  if (!has_file(request.benchmark)) throw InputError("'run' needs a kernel's FILE");
  check_kernel_request(request);
  return examine_and_report(request, Mode::Run, check_claim_for_run);
}

Exit check_command(const Request& request) {
  if (has_file(request.benchmark)) {
    check_kernel_request(request);
  } else {
    check_bare_figure(request.benchmark);
  }
  const bool is_bare = !has_file(request.benchmark) && !request.benchmark.validation.actual;
  if (is_bare) return examine_and_report(request, Mode::Check, check_claim_alone);
  return examine_and_report(request, Mode::Check, read_claim);
}

/// The catalogue is worth listing on a machine without a driver, too.
Known<std::vector<LocalDevice>> find_local_devices() {
  try {
    std::vector<LocalDevice> devices;
    for (const DeviceInfo& info : local_devices()) devices.push_back({info, known_limits(info)});
    return devices;
  } catch (const DriverError& error) {
    return Missing{error.what()};
  }
}

Exit devices_command(const Request& request) {
  const Output output(request.output);
  const Known<std::vector<LocalDevice>> local = find_local_devices();
  output.write([&](Format format, bool) { return render_devices(local, catalogue(), format); });
  return Exit::Plausible;
}

Exit dispatch(const Request& request) {
  switch (request.command) {
    case Command::Run: return run_command(request);
    case Command::Check: return check_command(request);
    case Command::Devices: return devices_command(request);
    case Command::Help: break;
  }
  print_whole(request.help);
  return Exit::Plausible;
}

}  // namespace

Exit obey(std::span<const std::string> words) {
  try {
    return dispatch(parse_command_line(words));
  } catch (const InputError& error) {
    complain("error", error.what());
  } catch (const DriverError& error) {
    complain("error", error.what());
  } catch (const std::exception& error) {
    complain("internal error", error.what());
  }
  return Exit::Failed;
}

}  // namespace toofast
