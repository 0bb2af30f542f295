#include "analyzer/compiler/frontend/cuda/excerpt.hpp"

#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>

#include "analyzer/compiler/frontend/clang_run.hpp"

namespace toofast::cuda_file {
namespace {

/// These bear on all that follows them.
bool outlives_its_place(const Directive& directive) {
  return llvm::is_contained({"define", "undef", "line"}, directive.word(0)) ||
         (directive.word(0) == "pragma" &&
          llvm::is_contained({"pack", "push_macro", "pop_macro"}, directive.word(1)));
}

std::string pragma_operator(const std::string& pragma) { return "_Pragma(\"" + pragma + "\") "; }

std::string line_directive(const clang::SourceManager& sources, clang::SourceLocation place) {
  const clang::PresumedLoc presumed = sources.getPresumedLoc(place);
  return fmt::format("#line {} \"{}\"\n", presumed.getLine(),
                     clang::Lexer::Stringify(presumed.getFilename()));
}

}  // namespace

Excerpt::Excerpt(const Transcript& transcript, const Outline& outline,
                 const std::vector<bool>& kept)
    : transcript_(transcript) {
  const clang::SourceManager& sources = transcript.sources();
  for (const auto& [file, include] : transcript.files)
    files_[file].shown.resize(sources.getBufferData(file).size());
  sift_tokens(outline, kept);
  for (const auto& [file, include] : transcript.files) sift_directives(file);
  for (const clang::SourceRange range : transcript.skipped) {
    const auto [file, begin] = sources.getDecomposedLoc(range.getBegin());
    show(file, begin, sources.getFileOffset(range.getEnd()), false);
  }
}

void Excerpt::show(clang::FileID file, unsigned begin, unsigned end, bool shown) {
  std::vector<bool>& bytes = files_.at(file).shown;
  if (begin < end) std::fill(bytes.begin() + begin, bytes.begin() + end, shown);
}

std::string Excerpt::spelling(size_t index) const {
  const clang::SourceManager& sources = transcript_.sources();
  const clang::Token& token = transcript_.tokens[index];
  if (token.is(clang::tok::annot_pragma_pack)) {
    return pragma_operator({sources.getCharacterData(token.getLocation()),
                            sources.getCharacterData(token.getAnnotationEndLoc()) + 1});
  }
  const std::string hint = transcript_.loop_hints.lookup(index).text;
  return (hint.empty() ? "" : pragma_operator(hint)) +
         transcript_.preprocessor->getSpelling(token) + ' ';
}

/// A token is kept with what precedes it: pragmas, and macros that expand to nothing. A macro that
/// expands to code for both sides gives way to the device's part of its expansion.
void Excerpt::sift_tokens(const Outline& outline, const std::vector<bool>& kept) {
  const clang::SourceManager& sources = transcript_.sources();
  const auto written = [&](size_t token) {
    return sources.getExpansionRange(transcript_.tokens[token].getLocation());
  };
  for (size_t first = 0, next = 0; first < transcript_.tokens.size(); first = next) {
    bool is_whole = true;
    std::string remains;
    for (; next < outline.owners.size() && written(next).getBegin() == written(first).getBegin();
         ++next) {
      const Piece& piece = outline.pieces[outline.owners[next]];
      if (kept[outline.owners[next]] ||
          transcript_.tokens[next].is(clang::tok::annot_pragma_pack)) {
        tokens_.push_back(next);
        remains += spelling(next);
      } else {
        is_whole = false;
        if (next == piece.begin && piece.parent && kept[*piece.parent]) remains += piece.stand_in;
      }
    }
    const auto [id, begin] = sources.getDecomposedLoc(written(first).getBegin());
    const clang::SourceLocation last = written(next - 1).getEnd();
    const unsigned end =
        sources.getFileOffset(last) +
        clang::Lexer::MeasureTokenLength(last, sources, transcript_.preprocessor->getLangOpts());
    File& file = files_.at(id);
    const unsigned gap = std::exchange(file.last_token_end, end);
    if (is_whole) {
      show(id, gap, end, true);
    } else if (!remains.empty()) {
      file.insertions[begin] = std::move(remains);
    }
  }
}

void Excerpt::sift_directives(clang::FileID file) {
  for (const Directive& directive : directives_of(transcript_, file)) {
    const bool stays_with_code = directive.word(0) == "pragma" && directive.word(1) != "once";
    if (outlives_its_place(directive) || !stays_with_code)
      show(file, directive.begin, directive.end, outlives_its_place(directive));
  }
}

std::vector<MacroUse> Excerpt::macro_uses() const {
  std::vector<MacroUse> uses;
  llvm::copy_if(transcript_.macro_uses, std::back_inserter(uses), [&](const MacroUse& use) {
    const auto [id, offset] = transcript_.sources().getDecomposedLoc(use.where);
    const File& file = files_.at(id);
    return file.shown[offset] || file.insertions.contains(offset);
  });
  return uses;
}

std::string Excerpt::text_of(clang::FileID id, Includes foreign) const {
  const clang::SourceManager& sources = transcript_.sources();
  const llvm::StringRef original = sources.getBufferData(id);
  File file = files_.at(id);
  if (original.starts_with(kByteOrderMark))
    std::fill_n(file.shown.begin(), kByteOrderMark.size(), false);
  for (const auto& [header, include] : transcript_.files) {
    if (include.isInvalid() || sources.getFileID(include) != id) continue;
    file.insertions[sources.getFileOffset(include)] =
        '\n' + text_of(header, foreign) + line_directive(sources, include);
  }
  if (foreign == Includes::Kept) {
    for (const Directive& directive : directives_of(transcript_, id)) {
      if (std::ranges::count(transcript_.foreign_includes,
                             sources.getComposedLoc(id, directive.begin), &Include::where) > 0) {
        std::fill(file.shown.begin() + directive.begin, file.shown.begin() + directive.end, true);
      }
    }
  }

  std::string text = line_directive(sources, sources.getLocForStartOfFile(id));
  for (unsigned i = 0; i < original.size(); ++i) {
    if (const auto found = file.insertions.find(i); found != file.insertions.end())
      text += found->second;
    // To NVRTC, a carriage return alone ends no line.
    const bool is_lone_return = original[i] == '\r' && !original.substr(i).starts_with("\r\n");
    const char letter = is_lone_return ? '\n' : original[i];
    text += file.shown[i] || clang::isVerticalWhitespace(letter) ? letter : ' ';
  }
  return text + '\n';
}

std::string Excerpt::text(Includes foreign) const {
  return text_of(transcript_.sources().getMainFileID(), foreign);
}

}  // namespace toofast::cuda_file
