#pragma once

#include <CLI/CLI.hpp>

#include "model/benchmark.hpp"

// The flags that say what a manifest says. Where a command `runs` the kernel, its help leaves out
// those that only describe someone else's run.
namespace toofast {

void add_kernel_flags(CLI::App& command, Benchmark& benchmark);
void add_launch_flags(CLI::App& command, Benchmark& benchmark);
void add_validation_flags(CLI::App& command, ValidationSettings& validation, bool runs);
void add_claim_flags(CLI::App& command, ClaimSettings& claim, bool runs);
void add_device_flags(CLI::App& command, DeviceSettings& device, bool runs);
void add_allow_flag(CLI::App& command, Benchmark& benchmark);

}  // namespace toofast
