#pragma once

#include "analyzer/compiler/frontend/cuda/outline.hpp"

// Which declarations the device may need, and which are the host's alone.
namespace toofast::cuda_file {

/// Adds what the declaration says about the piece that it stands in.
void describe_piece(const Transcript& transcript, const clang::Decl& declaration, Piece& piece);

/// For a piece with errors, whose declaration Clang may have lost: goes by its tokens.
void describe_broken_piece(const Transcript& transcript, Piece& piece);

}  // namespace toofast::cuda_file
