#pragma once

#include "analyzer/compiler/program.hpp"

// The parts of a CUDA signature that show only once the kernel's helpers are inlined.
namespace toofast {

/// What each kernel does with its variables: `is_stored`, and what steers.
void study_variables(const Program& program, Signature& signature);

/// Makes a buffer of each texture object that is a parameter, or sets `unbound_texture`.
void study_textures(const Program& program, Signature& signature);

inline Program studied(Program program) {
  for (Signature& signature : program.kernels) {
    if (!signature.variables.empty()) study_variables(program, signature);
    if (signature.uses_textures) study_textures(program, signature);
  }
  return program;
}

}  // namespace toofast
