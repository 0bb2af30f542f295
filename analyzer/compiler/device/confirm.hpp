#pragma once

#include <cstddef>
#include <string>

#include "analyzer/compiler/program.hpp"
#include "model/machine_code.hpp"

namespace toofast {

/// Looks in a driver's PTX for what our optimizer did to `site`, whose buffer is the argument at
/// position `parameter` of `kernel`. Text that cannot be read gives `CannotTell`.
Confirmation confirm_in_ptx(const VendorPtx& ptx, const Program& program, const std::string& kernel,
                            size_t parameter, const Site& site);

}  // namespace toofast
