#pragma once

namespace toofast::opencl {

/// Starts the ICD loader, with every driver that this machine has. Call it before all else.
void load_drivers();

}  // namespace toofast::opencl
