#include "analyzer/compiler/frontend/cuda/leniency.hpp"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>

namespace toofast::cuda_file {
namespace {

/// A `#pragma unroll` that no loop follows.
std::optional<clang::SourceRange> stray_loop_hint(const Transcript& transcript,
                                                  const Outline& outline,
                                                  clang::SourceLocation place) {
  const auto token = outline.token_at.find(place);
  if (token == outline.token_at.end()) return std::nullopt;
  const clang::SourceManager& sources = transcript.sources();
  const clang::SourceLocation hint = transcript.loop_hints.lookup(token->second).where;
  const clang::SourceLocation next = sources.getExpansionLoc(place);
  if (hint.isInvalid() || !sources.isWrittenInSameFile(hint, next)) return std::nullopt;
  return clang::SourceRange(hint, next);
}

/// The first word of `__device__ __shared__`, in a function.
std::optional<clang::SourceRange> needless_device(const Transcript& transcript,
                                                  clang::SourceLocation place) {
  constexpr llvm::StringLiteral kWord = "__device__";
  const clang::SourceLocation word = transcript.sources().getExpansionLoc(place);
  llvm::StringRef text = transcript.sources().getCharacterData(word);
  if (!text.consume_front(kWord) || !text.ltrim().starts_with("__shared__")) return std::nullopt;
  return clang::SourceRange(word, word.getLocWithOffset(kWord.size()));
}

}  // namespace

std::optional<clang::SourceRange> ignored_by_nvcc(const Transcript& transcript,
                                                  const Outline& outline,
                                                  const CompileError& error) {
  const clang::SourceLocation place = error.places.front();
  if (!transcript.is_users(place)) return std::nullopt;
  switch (error.id) {
    case clang::diag::err_pragma_loop_precedes_nonloop:
      return stray_loop_hint(transcript, outline, place);
    case clang::diag::err_cuda_nonstatic_constdev: return needless_device(transcript, place);
    default: return std::nullopt;
  }
}

}  // namespace toofast::cuda_file
