#include "cli/request.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <functional>

#include "cli/help.hpp"
#include "model/nearest.hpp"

namespace toofast {
namespace {

/// Adds flags under one heading of the help. Each takes exactly one word, so that none can swallow
/// the file's name.
class FlagGroup {
 public:
  FlagGroup(CLI::App& command, std::string heading)
      : command_(command), heading_(std::move(heading)) {}

  void repeated(const std::string& flag, const char* value, const char* help,
                std::function<void(const std::string&)> take) {
    const auto take_all = [take = std::move(take)](const CLI::results_t& words) {
      std::ranges::for_each(words, take);
      return true;
    };
    command_.add_option(flag, CLI::callback_t(take_all), help)
        ->option_text(value)
        ->take_all()
        ->group(heading_);
  }

  void single(const std::string& flag, const char* value, const char* help, OptionalSetting& to) {
    repeated(flag, value, help, [flag, &to](const std::string& text) {
      if (to && to->origin == flag) throw InputError("{} is given twice", flag);
      if (to) throw InputError("{} and {} say the same; keep one", to->origin, flag);
      to = Setting{text, flag};
    });
  }

  void named(const std::string& flag, const char* value, const char* help,
             std::vector<Binding>& to) {
    repeated(flag, value, help, [flag, value, &to](const std::string& text) {
      const size_t equals = text.find('=');
      if (equals == 0 || equals == std::string::npos) {
        throw InputError("{}: '{}' is not of the form {}", flag, text, value);
      }
      const std::string name = text.substr(0, equals);
      to.push_back({name, {text.substr(equals + 1), flag + " " + name}});
    });
  }

 private:
  CLI::App& command_;
  std::string heading_;
};

void add_paths(CLI::App& command, const char* name, const char* help,
               std::vector<std::filesystem::path>& paths) {
  const auto take = [&paths](const CLI::results_t& words) {
    paths.assign(words.begin(), words.end());
    return true;
  };
  command.add_option(name, CLI::callback_t(take), help)
      ->expected(1, -1)
      ->allow_extra_args()
      ->take_all()
      ->option_text("...");
}

void add_kernel_flags(CLI::App& command, Benchmark& benchmark) {
  // Any of these makes a source; one without a file is refused later.
  const auto source = [&benchmark]() -> Source& {
    return benchmark.source ? *benchmark.source : benchmark.source.emplace();
  };
  FlagGroup flags(command, "Kernel");
  flags.single("--kernel", "NAME", "Which one, if the file has several", benchmark.launch.kernel);
  flags.repeated("-D", "NAME[=VALUE]", "Define a macro",
                 [source](const std::string& text) { source().defines.push_back(text); });
  flags.repeated("-I", "DIR", "Look for includes here too",
                 [source](const std::string& text) { source().include_dirs.emplace_back(text); });
  flags.repeated("--build-options", "TEXT", "As for clBuildProgram",
                 [source](const std::string& text) {
                   std::string& options = source().build_options;
                   options += (options.empty() ? "" : " ") + text;
                 });
}

void add_launch_flags(CLI::App& command, Benchmark& benchmark) {
  LaunchSettings& launch = benchmark.launch;
  FlagGroup flags(command, "Launch");
  flags.single("--global", "X[,Y[,Z]]", "Work-items in all", launch.global);
  flags.single("--local", "X[,Y[,Z]]", "Work-items in a group (default: up to 256)", launch.local);
  flags.single("--grid", "X[,Y[,Z]]", "Groups in all, in place of --global", launch.grid);
  flags.single("--block", "X[,Y[,Z]]", "The same as --local", launch.local);
  flags.single("--shared", "N", "Bytes of CUDA's dynamic shared memory", launch.shared);
  flags.named("--arg", "NAME=VALUE", "A scalar, or members with commas", launch.arguments);
  flags.named("--buffer", "NAME=COUNT[:FILL]", "A pointer argument, in elements",
              benchmark.buffers);
  flags.repeated("--zero-copy", "NAME", "Put a buffer in memory that the host maps",
                 [&benchmark](const std::string& text) {
                   benchmark.zero_copy.push_back({text, "--zero-copy"});
                 });
  flags.named("--sweep", "NAME=A,B,...", "One result for each value of a parameter",
              benchmark.sweeps);
  flags.single("--seed", "N", "Seed of the random inputs (default: 0)", benchmark.seed);
  flags.single("--timeout", "T", "Limit for one launch (default: 30s)", benchmark.timeout);
}

void add_validation_flags(CLI::App& command, ValidationSettings& validation, bool runs) {
  FlagGroup flags(command, "Output");
  flags.single("--reference", "[FILE:]NAME", "A kernel that computes the right answer",
               validation.reference);
  flags.repeated("--expect", "NAME=FILE.npy", "The right contents of a buffer after the launch",
                 [&validation](const std::string& text) {
                   const size_t equals = text.find('=');
                   const bool named = equals != 0 && equals != std::string::npos;
                   const std::string name = named ? text.substr(0, equals) : "";
                   validation.expected.push_back(
                       {name, {named ? text.substr(equals + 1) : text, "--expect " + name}});
                 });
  flags.named("--save", "NAME=FILE.npy", "Write what a buffer holds then", validation.saved);
  flags.single("--atol", "X", "Absolute tolerance (default: derived)", validation.atol);
  flags.single("--rtol", "X", "Relative tolerance (default: derived)", validation.rtol);
  FlagGroup(command, runs ? "" : "Output")
      .single("--actual", "FILE.npy", "Without a kernel: judge this against --expect FILE.npy",
              validation.actual);
}

void add_claim_flags(CLI::App& command, ClaimSettings& claim, bool runs) {
  FlagGroup flags(command, "Claim");
  flags.single("--bytes", "N", "What the benchmark counts for one launch", claim.bytes);
  flags.single("--flops", "N", "The operations that it counts; a multiply-add is two", claim.flops);
  flags.single("--precision", "fp32|fp64|fp16|tensor", "Of those operations", claim.precision);
  flags.single("--measures", "memory|cache", "What the figure is meant to be (default: memory)",
               claim.measures);
  FlagGroup reported(command, runs ? "" : "Claim");  // without a heading, flags are hidden
  reported.single("--time", "T", "The time of one launch", claim.time);
  reported.single("--bandwidth", "B", "The rate; two of amount, time and rate give the third",
                  claim.bandwidth);
  reported.single("--flop-rate", "F", "The rate of operations", claim.flop_rate);
  reported.single("--working-set", "N", "The memory touched, if there is no FILE",
                  claim.working_set);
}

void add_device_flags(CLI::App& command, DeviceSettings& device, bool runs) {
  FlagGroup flags(command, "Device");
  flags.single("--device", runs ? "NAME|INDEX" : "NAME",
               runs ? "A local one (default: $TOOFAST_DEVICE, else a GPU)"
                    : "One from the catalogue: see 'toofast devices'",
               device.name);
  flags.single("--peak", "B", "The memory's peak bandwidth", device.peak);
  flags.single("--cache", "N", "The size of the last-level cache", device.cache);
  flags.single("--peak-flops", "F", "The peak rate of operations, at the claim's precision",
               device.peak_flops);
}

void add_output_flags(CLI::App& command, OutputSettings& output, const char* formats) {
  FlagGroup flags(command, "Report");
  flags.single("--format", formats, "Of each -o, or else of the standard output", output.format);
  flags.repeated("-o,--output", "FILE", "Write it here too, in its extension's format",
                 [&output](const std::string& text) { output.files.emplace_back(text); });
}

constexpr const char* kReportFormats = "text|json|csv|sarif|junit|markdown|html";

void add_selection_flags(CLI::App& command, Selection& selection) {
  FlagGroup flags(command, "Manifests");
  flags.repeated("--filter", "GLOB", "Only the benchmarks of such a name",
                 [&selection](const std::string& text) { selection.filters.push_back(text); });
  flags.single("--shard", "I/N", "Only the I-th of N shares, from 1", selection.shard);
}

void add_compare_flags(CLI::App& command, Request& request) {
  CompareSettings& compare = request.compare;
  add_paths(command, "REPORT", "The base's JSON report or folder, then the new ones",
            request.paths);
  add_paths(command, "--to", "The new reports; all before it are the base's", compare.next);
  command.add_flag("--timing", compare.timing, "Gate on time too, on one device");
  FlagGroup(command, "Options")
      .single("--threshold", "P%", "How far the time may grow (default: 5%)", compare.threshold);
  add_output_flags(command, request.output, kReportFormats);
  command.footer(kCompareHelp);
}

void add_init_flags(CLI::App& command, Request& request) {
  add_paths(command, "FILE", "A file of OpenCL C kernels", request.paths);
  add_kernel_flags(command, request.benchmark);
  FlagGroup(command, "Manifest")
      .repeated("-o,--output", "FILE.toml", "Write it here, and not to the standard output",
                [&request](const std::string& text) { request.output.files.emplace_back(text); });
  command.add_flag("--force", request.overwrites, "Replace that file")->group("Manifest");
  command.footer(kInitExamples);
}

void add_explain_flags(CLI::App& command, ExplainSettings& explain) {
  const auto take = [&explain](const CLI::results_t& words) {
    explain.rule = words.front();
    return true;
  };
  command.add_option("RULE", CLI::callback_t(take), "As a report names it; without one, the list")
      ->option_text(" ");
  command.add_flag("--run", explain.runs,
                   "Judge its pitfall and the repaired twin, without a device");
  command.footer(kExplainExamples);
}

void add_allow_flag(CLI::App& command, Benchmark& benchmark) {
  FlagGroup(command, "Report")
      .repeated("--allow", "RULE[:LINE]", "Show a finding, but keep it out of the verdict",
                [&benchmark](const std::string& text) {
                  benchmark.allowances.push_back({{text, "--allow"}});
                });
}

void add_watch_flags(CLI::App& command, Request& request) {
  Benchmark& benchmark = request.benchmark;
  add_paths(command, "PROGRAM", "After --: an OpenCL program, and its arguments", request.paths);
  FlagGroup(command, "Claim")
      .single("--kernel", "NAME", "The kernel that the claim is about", benchmark.launch.kernel);
  add_claim_flags(command, benchmark.claim, /*runs=*/true);
  add_device_flags(command, benchmark.device, /*runs=*/false);
  FlagGroup tracing(command, "Tracing");
  tracing.single("--timeout", "T", "Limit for the trace of one launch", benchmark.timeout);
  tracing.single("--budget", "T", "Limit for all the traces together", request.watch.budget);
  tracing.single("--jobs", "N", "Threads for tracing (default: one a core)", request.jobs);
  FlagGroup(command, "Capture")
      .single("--capture", "DIR", "Save the launches as manifests that 'run' replays",
              request.watch.capture);
  command.add_flag("--force", request.overwrites, "Replace an earlier capture")->group("Capture");
  add_output_flags(command, request.output, kReportFormats);
  add_allow_flag(command, benchmark);
  command.footer(kWatchHelp);
}

void add_benchmark_flags(CLI::App& command, Request& request, bool runs) {
  Benchmark& benchmark = request.benchmark;
  add_paths(command, "FILE",
            runs ? "A file of OpenCL C kernels, or manifests and folders of them"
                 : "Kernels, manifests and folders of them, or a benchmark's output (- for stdin)",
            request.paths);
  add_selection_flags(command, request.selection);
  add_kernel_flags(command, benchmark);
  add_launch_flags(command, benchmark);
  FlagGroup(command, "Launch")
      .single("--jobs", "N", "Threads for tracing (default: one a core)", request.jobs);
  add_validation_flags(command, benchmark.validation, runs);
  add_claim_flags(command, benchmark.claim, runs);
  add_device_flags(command, benchmark.device, runs);
  add_output_flags(command, request.output, kReportFormats);
  add_allow_flag(command, benchmark);
  command
      .add_flag("--show-code", benchmark.shows_code,
                "Show the device's instructions for accused lines")
      ->group("Report");
  command.footer(std::string(kValuesHelp) + (runs ? kRunExamples : kCheckExamples));
}

void add_commands(CLI::App& app, Request& request) {
  const auto add = [&](Command command, const char* name, const char* help) -> CLI::App& {
    return *app.add_subcommand(name, help)->callback([&request, command] {
      request.command = command;
    });
  };
  add_benchmark_flags(add(Command::Run, "run", "Trace a kernel, then time it on a local device"),
                      request, /*runs=*/true);
  add_benchmark_flags(
      add(Command::Check, "check", "Trace a kernel and judge a reported figure, without a device"),
      request, /*runs=*/false);
  add_watch_flags(
      add(Command::Watch, "watch", "Judge the kernels and the timing of an OpenCL program"),
      request);
  add_compare_flags(add(Command::Compare, "compare", "Hold a report against an earlier one"),
                    request);
  add_explain_flags(add(Command::Explain, "explain", "Print a rule's page, or list the rules"),
                    request.explain);
  add_init_flags(add(Command::Init, "init", "Write a manifest from the kernels' signatures"),
                 request);
  add_output_flags(
      add(Command::Devices, "devices", "List local devices and the catalogue, with their limits"),
      request.output, "text|json");
}

constexpr const char* kSeparateProgram =
    "write 'toofast watch [FLAGS] -- PROGRAM [ARGUMENTS]', to show whose it is";

[[noreturn]] void refuse_flag(const CLI::App& command, const std::string& word) {
  std::vector<std::string> flags;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
  }
  const std::string flag = word.substr(0, word.find('='));
  if (command.get_name() == "watch" && command.count("PROGRAM") > 0) {
    throw InputError("{} follows the program; {}", flag, kSeparateProgram);
  }
  throw InputError("'{}' has no flag {}; did you mean {}?", command.get_name(), flag,
                   nearest_name(flag, flags));
}

[[noreturn]] void refuse_command(const CLI::App& app, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  throw InputError("there is no command '{}'; did you mean '{}'? See 'toofast --help'", word,
                   nearest_name(word, names));
}

void refuse_leftovers(const CLI::App& command) {
  std::vector<std::string> words = command.remaining();
  std::erase(words, "--");
  if (words.empty()) return;
  const auto flag = std::ranges::find_if(words, [](auto& word) { return word.starts_with('-'); });
  if (command.get_parent() == nullptr && flag != words.begin()) refuse_command(command, words[0]);
  if (flag != words.end()) refuse_flag(command, *flag);
  throw InputError("'{}' is one word too many; each flag takes one value", words[0]);
}

/// CLI11 wants the words in reverse, and would give `--flag=` the next word for its value.
std::vector<std::string> words_for_parser(std::span<const std::string> words) {
  std::vector<std::string> prepared;
  for (const std::string& word : words) {
    const bool empty_value = word.starts_with("--") && word.find('=') == word.size() - 1;
    prepared.push_back(empty_value ? word.substr(0, word.size() - 1) : word);
    if (empty_value) prepared.emplace_back();
  }
  std::ranges::reverse(prepared);
  return prepared;
}

/// Takes what follows `watch ... --` off the words, since none of it is ours to read.
std::vector<std::string> take_program(std::span<const std::string>& words) {
  const auto mark = std::ranges::find(words, "--");
  if (mark == words.end() || words.front() != "watch") return {};
  std::vector<std::string> program(mark + 1, words.end());
  words = {words.begin(), mark};
  return program;
}

/// The `--` may be left out where no flag follows the program's name.
void settle_program(std::span<const std::string> words, Request& request) {
  std::vector<std::string>& program = request.watch.program;
  const std::vector<std::string> loose(request.paths.begin(), request.paths.end());
  request.paths.clear();
  if (!loose.empty() && !program.empty()) {
    throw InputError("'{}' is one word too many; each flag takes one value", loose[0]);
  }
  if (!std::ranges::equal(loose, words.last(loose.size()))) {
    throw InputError("a flag follows the program; {}", kSeparateProgram);
  }
  if (program.empty()) program = loose;
  if (program.empty()) throw InputError("'watch' needs a program: toofast watch -- PROGRAM");
}

}  // namespace

Request parse_command_line(std::span<const std::string> words) {
  Request request;
  request.watch.program = take_program(words);
  CLI::App app(TOOFAST_DESCRIPTION ".", "toofast");
  app.allow_extras()->require_subcommand(0, 1);
  app.set_version_flag("--version", "toofast " TOOFAST_VERSION);
  add_commands(app, request);
  app.footer(kOverview);
  try {
    app.parse(words_for_parser(words));
  } catch (const CLI::CallForHelp&) {
    return {.help = app.help()};
  } catch (const CLI::CallForVersion&) {
    return {.help = app.version() + "\n"};
  } catch (const CLI::ArgumentMismatch&) {
    throw InputError("{} needs a value", words.back());
  } catch (const CLI::ParseError& error) {
    throw InputError("{}", error.what());
  }
  refuse_leftovers(app);
  if (app.get_subcommands().empty()) throw InputError("no command was given\n\n{}", app.help());
  const CLI::App& command = *app.get_subcommands()[0];
  refuse_leftovers(command);
  for (const CLI::Option* option : command.get_options()) {
    if (option->count() > 0 && option->nonpositional()) request.flags.push_back(option->get_name());
  }
  if (request.command == Command::Watch) settle_program(words, request);
  if (!request.paths.empty()) {
    std::optional<Source>& source = request.benchmark.source;
    (source ? *source : source.emplace()).file = request.paths[0];
  }
  return request;
}

}  // namespace toofast
