#pragma once

#include "cli/gather/validation.hpp"
#include "runner/device.hpp"

// What is done with a traced kernel, in order.
namespace toofast {

/// Validates its output as the tracer computes it.
void try_in_tracer(const Attempt& attempt, const Specimen& kernel, const Validation& validation,
                   Evidence& evidence);

/// Validates, times and validates again. The tracer stands in where the device must not be used.
/// The trace's contents are given up on the way, to make room.
void try_on_device(const Attempt& attempt, Device& device, Specimen& kernel,
                   const Validation& validation, Evidence& evidence);

}  // namespace toofast
