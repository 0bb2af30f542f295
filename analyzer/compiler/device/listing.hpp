#pragma once

#include <string>
#include <vector>

#include "analyzer/compiler/program.hpp"
#include "model/known.hpp"
#include "model/machine_code.hpp"

namespace toofast {

/// Compiles `kernel` for an architecture of AMD ("gfx1012") or NVIDIA ("sm_90"). There is an entry
/// for each line that has instructions or that accesses memory as written, in source order.
/// The back end runs in a child process, so call this while no other thread works.
Known<std::vector<LineCode>> list_machine_code(const Program& program, const std::string& kernel,
                                               const std::string& architecture);

}  // namespace toofast
