#include "cli/flags/benchmark_flags.hpp"

#include "cli/flags/flag_group.hpp"

namespace toofast {

void add_kernel_flags(CLI::App& command, Benchmark& benchmark) {
  // Any of these makes a source; one without a file is refused later.
  const auto source = [&benchmark]() -> Source& {
    return benchmark.source ? *benchmark.source : benchmark.source.emplace();
  };
  FlagGroup flags(command, "Kernel");
  flags.single("--kernel", "NAME", "Which one, if the file has several; a template as 'sum<float>'",
               benchmark.launch.kernel);
  flags.repeated("-D", "NAME[=VALUE]", "Define a macro",
                 [source](const std::string& text) { source().defines.push_back(text); });
  flags.repeated("-I", "DIR", "Look for includes here too",
                 [source](const std::string& text) { source().include_dirs.emplace_back(text); });
  flags.repeated("--build-options", "TEXT",
                 "Options of clBuildProgram or nvcc, such as -arch=sm_90",
                 [source](const std::string& text) {
                   std::string& options = source().build_options;
                   options += (options.empty() ? "" : " ") + text;
                 });
}

void add_launch_flags(CLI::App& command, Benchmark& benchmark) {
  LaunchSettings& launch = benchmark.launch;
  FlagGroup flags(command, "Launch");
  flags.single("--global", "X[,Y[,Z]]", "Work-items (threads) in all", launch.global);
  flags.single("--local", "X[,Y[,Z]]", "Work-items in a group (default: up to 256)", launch.local);
  flags.single("--grid", "X[,Y[,Z]]", "Blocks (work-groups) in all, in place of --global",
               launch.grid);
  flags.single("--block", "X[,Y[,Z]]", "Threads in a block: the same as --local", launch.local);
  flags.single("--shared", "N", "Bytes of CUDA's dynamic shared memory", launch.shared);
  flags.named("--arg", "NAME=VALUE", "A scalar; for a vector or a struct, a list with commas",
              launch.arguments);
  flags.named("--buffer", "NAME=COUNT[:FILL]", "A pointer argument and its length in elements",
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
  flags.named("--save", "NAME=FILE.npy", "Write what a buffer holds after the launch",
              validation.saved);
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
  flags.single("--precision", "fp32|fp64|fp16|tensor",
               "Their precision (default: what the trace shows)", claim.precision);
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

void add_allow_flag(CLI::App& command, Benchmark& benchmark) {
  FlagGroup(command, "Report")
      .repeated("--allow", "RULE[:LINE]", "Show a finding, but keep it out of the verdict",
                [&benchmark](const std::string& text) {
                  benchmark.allowances.push_back({{text, "--allow"}});
                });
}

}  // namespace toofast
