#include "analyzer/compiler/frontend/cuda/survey.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <fmt/core.h>

#include "analyzer/compiler/frontend/clang_run.hpp"
#include "analyzer/compiler/frontend/cuda/doubts.hpp"
#include "analyzer/compiler/frontend/cuda/kernel_names.hpp"
#include "analyzer/compiler/frontend/cuda/leniency.hpp"
#include "analyzer/compiler/frontend/cuda/needs.hpp"
#include "analyzer/compiler/frontend/cuda/nvrtc_source.hpp"
#include "analyzer/compiler/frontend/declarations.hpp"
#include "model/kernel_address.hpp"

namespace toofast::cuda_file {
namespace {

/// The preprocessor's errors, `#error` among them, and assertions about the file's own settings.
bool stops_every_kernel(const CompileError& error, const Piece* piece,
                        const Transcript& transcript) {
  if (error.id >= clang::diag::DIAG_START_LEX && error.id < clang::diag::DIAG_START_PARSE)
    return transcript.is_users(error.places.front());
  return piece && !piece->parent &&
         transcript.tokens[piece->begin].is(clang::tok::kw_static_assert) &&
         llvm::is_contained({clang::diag::err_static_assert_failed,
                             clang::diag::err_static_assert_requirement_failed},
                            error.id);
}

/// Code that instantiates the templates. An overload gets its name from its declaration.
std::string epilogue_for(std::vector<std::string> wanted) {
  std::string overloads;
  for (const auto& [i, name] : llvm::enumerate(wanted)) {
    if (!name.ends_with(')')) continue;
    overloads += fmt::format("\n\n#line 1 \"--kernel\"\nauto* __toofast_overload{} = {};\n", i,
                             kernel_address(name));
  }
  std::erase_if(wanted, [](const std::string& name) { return name.ends_with(')'); });
  return instantiation_of(wanted) + overloads;
}

class Surveyor : public Onlooker {
 public:
  Surveyor(size_t text_size, const std::vector<std::string>& wanted, const CudaOptions& options,
           Survey& survey)
      : text_size_(text_size), wanted_(wanted), options_(options), survey_(survey) {}

 private:
  void start(clang::CompilerInstance& clang) override {
    transcribe(clang.getPreprocessor(), transcript_);
  }

  void finish(clang::CompilerInstance& clang, clang::CodeGenerator& generator,
              std::span<const CompileError> errors, Program& program) override {
    outline_ = outline_of(transcript_, clang.getASTContext());
    const clang::SourceManager& sources = transcript_.sources();
    epilogue_ =
        transcript_.tokens_before(sources.getComposedLoc(sources.getMainFileID(), text_size_));
    assign_errors(errors);
    for (const Include& header : transcript_.missing_headers) {
      if (!llvm::is_contained(survey_.missing_headers, header.name))
        survey_.missing_headers.push_back(header.name);
    }

    const std::vector<size_t> sound = sound_kernels();
    survey_.has_sound_kernel = !sound.empty();
    name_instances(sound);
    const Excerpt excerpt(transcript_, outline_, needed_by(sound));
    survey_.excerpt = excerpt.text(Excerpt::Includes::Kept);
    if (!errors.empty()) return;
    complete_signatures(program.kernels, generator);
    program.device_side =
        device_side_of(transcript_, excerpt, clang.getASTContext(), options_.nvrtc);
  }

  /// An error in a library belongs to the user's code that led there.
  void assign_errors(std::span<const CompileError> errors) {
    std::vector<CompileError> fatal;
    for (const CompileError& error : errors) {
      if (const auto ignored = ignored_by_nvcc(transcript_, outline_, error)) {
        transcript_.skipped.push_back(*ignored);
        continue;
      }
      const auto place =
          llvm::find_if(error.places, [&](auto at) { return transcript_.is_users(at); });
      const std::optional<size_t> index =
          place == error.places.end() ? std::nullopt : piece_at(transcript_, outline_, *place);
      Piece* piece = index ? &outline_.pieces[*index] : nullptr;
      if (stops_every_kernel(error, piece, transcript_)) fatal.push_back(error);
      if (!index) {
        give_up_header(transcript_, error.places.front());
        continue;
      }
      describe_broken_piece(transcript_, *piece);
      errors_.emplace_back(*index, &error);
    }
    survey_.fatal = show_errors(fatal);
  }

  /// Empty where the kernel, with all that it needs, is sound.
  std::string faults_of(size_t kernel) const {
    if (errors_.empty() && transcript_.missing_headers.empty()) return {};
    std::vector<bool> reached = reached_from(outline_, {&kernel, 1});
    std::vector<CompileError> errors;
    for (const auto& [piece, error] : errors_) {
      if (reached[piece] && outline_.pieces[piece].begin < epilogue_) errors.push_back(*error);
    }
    if (!errors.empty()) return show_errors(errors);
    return doubt_about(transcript_, outline_, reached, options_.undefined).value_or("");
  }

  Signature refused(const Piece& piece, std::string refusal) const {
    Signature signature{.refusal = std::move(refusal)};
    if (piece.kernel) {
      signature.name = qualified_name(*piece.kernel);
    } else if (!piece.names.empty() && piece.names.back()) {
      signature.name = piece.names.back()->getName();
    }
    const clang::PresumedLoc place =
        transcript_.sources().getPresumedLoc(transcript_.tokens[piece.begin].getLocation());
    signature.where = {place.getFilename(), place.getLine(), place.getColumn()};
    return signature;
  }

  /// A template stands or falls with its specializations, and a kernel with its declarations.
  std::vector<size_t> sound_kernels() {
    std::vector<size_t> kernels;
    llvm::DenseSet<const clang::IdentifierInfo*> broken_names;
    for (const auto& [i, piece] : llvm::enumerate(outline_.pieces)) {
      if (piece.need != Need::Kernel) continue;
      kernels.push_back(i);
      std::string faults = faults_of(i);
      if (faults.empty()) continue;
      broken_names.insert(piece.names.begin(), piece.names.end());
      survey_.broken.push_back(refused(piece, std::move(faults)));
    }
    std::erase_if(kernels, [&](size_t kernel) {
      const Piece& piece = outline_.pieces[kernel];
      return !piece.kernel || broken_names.contains(piece.kernel->getIdentifier());
    });
    return kernels;
  }

  void name_instances(std::span<const size_t> kernels) {
    for (const size_t index : kernels) {
      const Piece& piece = outline_.pieces[index];
      const clang::FunctionDecl& kernel = *piece.kernel;
      if (!kernel.getDescribedFunctionTemplate() || !kernel.isThisDeclarationADefinition())
        continue;
      survey_.patterns.push_back(refused(piece, template_head(kernel)));
      for (const std::string& wanted : wanted_) {
        if (auto name = as_instance_of(kernel, wanted)) survey_.wanted.push_back(*name);
      }
      const std::vector<std::string> instances = instances_of(kernel);
      llvm::append_range(survey_.launched, instances);
      const auto& parameters = *kernel.getDescribedFunctionTemplate()->getTemplateParameters();
      if (instances.empty() && parameters.getMinRequiredArguments() == 0 &&
          !parameters.hasParameterPack()) {
        survey_.wanted.push_back(qualified_name(kernel) + "<>");
        survey_.lacks_instance = true;
      }
    }
  }

  /// The arguments of an instance may name types that its template does not.
  std::vector<bool> needed_by(std::span<const size_t> kernels) {
    Piece names{.begin = epilogue_, .need = Need::Always};
    for (llvm::StringRef rest : llvm::concat<std::string>(survey_.wanted, survey_.launched)) {
      while (!(rest = rest.drop_until([](char letter) {
                return clang::isAsciiIdentifierStart(letter);
              })).empty()) {
        const llvm::StringRef word =
            rest.take_while([](char letter) { return clang::isAsciiIdentifierContinue(letter); });
        names.mentions.push_back(transcript_.preprocessor->getIdentifierInfo(word));
        rest = rest.drop_front(word.size());
      }
    }
    outline_.pieces.push_back(std::move(names));
    std::vector<bool> kept = reached_from(outline_, kernels);
    for (const auto& [i, piece] : llvm::enumerate(outline_.pieces)) {
      if (piece.begin >= epilogue_) kept[i] = false;
    }
    return kept;
  }

  size_t text_size_;
  const std::vector<std::string>& wanted_;
  const CudaOptions& options_;
  Survey& survey_;

  Transcript transcript_;
  Outline outline_;
  size_t epilogue_ = 0;  ///< the first token of the code that we append
  std::vector<std::pair<size_t, const CompileError*>> errors_;  ///< with their pieces
};

}  // namespace

Survey survey_cuda(const std::string& file, const std::string& text,
                   const std::vector<std::string>& wanted, const CudaOptions& options) {
  Survey survey;
  Surveyor surveyor(text.size(), wanted, options, survey);
  survey.program = run_clang(file, text + epilogue_for(wanted), options.clang, &surveyor);
  return survey;
}

}  // namespace toofast::cuda_file
