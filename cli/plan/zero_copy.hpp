#pragma once

#include "model/benchmark.hpp"
#include "model/evidence.hpp"

// Buffers in memory that the host maps. A GPU's driver may leave them in the host's memory, where
// neither the device's peak nor its cache need apply.
namespace toofast {

/// Throws `InputError` for a name that is no global or constant buffer.
void mark_zero_copy(const Benchmark& benchmark, Plan& plan);

/// Takes away a limit where zero-copy buffers could make an accusation from it false. One that the
/// user gave stays.
void withdraw_unsure_limits(Evidence& evidence);

}  // namespace toofast
