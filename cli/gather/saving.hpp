#pragma once

#include <span>

#include "cli/gather/execution.hpp"

namespace toofast {

/// Writes the files that --save asks for, and says which of them hold poison.
void save_outputs(std::span<const SavedFile> files, const Inputs& inputs, const Execution& actual);

}  // namespace toofast
