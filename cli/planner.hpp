#pragma once

#include <cstdint>
#include <span>

#include "cli/range.hpp"
#include "model/benchmark.hpp"
#include "model/plan.hpp"

namespace toofast {

/// What a plan has to fit in.
struct Room {
  uint64_t buffer_bytes = 0;  ///< for all buffers together
  GroupLimits group;
};

/// Resolves the benchmark's names against the kernels of its source, and checks every size. An
/// opaque parameter gets an empty value. Throws `InputError`.
Plan plan_benchmark(const Benchmark& benchmark, std::span<const Signature> kernels,
                    const Room& room);

/// The kernel's scalar parameters that no setting gives a value. Throws `InputError`.
std::vector<std::string> open_scalars(const Benchmark& benchmark,
                                      std::span<const Signature> kernels);

/// The same buffers and arguments as in `plan`, for the kernel `name` among the `kernels` of
/// `source`. Throws `InputError` if its parameters are not the same.
Plan plan_reference(const Benchmark& benchmark, Plan plan, const Source& source,
                    const OptionalSetting& name, std::span<const Signature> kernels,
                    const Room& room);

/// The global or constant buffer that the binding names. Throws `InputError`.
const Buffer& buffer_named(const Binding& binding, const Plan& plan);

}  // namespace toofast
