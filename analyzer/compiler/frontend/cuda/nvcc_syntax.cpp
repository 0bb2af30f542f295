#include "analyzer/compiler/frontend/cuda/nvcc_syntax.hpp"

#include <llvm/ADT/StringExtras.h>

#include "model/errors.hpp"

namespace toofast::cuda_file {
namespace {

struct NvccSpelling {
  llvm::StringRef name;
  llvm::StringRef short_name;
  bool takes_value = false;
  NvccEffect effect = NvccEffect::None;
};

constexpr NvccSpelling kNvccSpellings[] = {
    {"define-macro", "D", true, NvccEffect::Define},
    {"undefine-macro", "U", true, NvccEffect::Undefine},
    {"include-path", "I", true, NvccEffect::IncludePath},
    {"system-include", "isystem", true, NvccEffect::IncludePath},
    {"pre-include", "include", true, NvccEffect::PreInclude},
    {"std", "std", true, NvccEffect::Standard},
    {"gpu-architecture", "arch", true, NvccEffect::Architecture},
    {"generate-code", "gencode", true, NvccEffect::Architecture},
    {"device-debug", "G", false, NvccEffect::Debug},

    {"dopt", "dopt", true, NvccEffect::Code},
    {"extra-device-vectorization", "extra-device-vectorization", false, NvccEffect::Code},
    {"fmad", "fmad", true, NvccEffect::Code},
    {"ftz", "ftz", true, NvccEffect::Code},
    {"maxrregcount", "maxrregcount", true, NvccEffect::Code},
    {"prec-div", "prec-div", true, NvccEffect::Code},
    {"prec-sqrt", "prec-sqrt", true, NvccEffect::Code},
    {"ptxas-options", "Xptxas", true, NvccEffect::Code},
    {"restrict", "restrict", false, NvccEffect::Code},
    {"use_fast_math", "use_fast_math", false, NvccEffect::Code},

    {"allow-unsupported-compiler", "allow-unsupported-compiler"},
    {"compile", "c"},
    {"compiler-bindir", "ccbin", true},
    {"compiler-options", "Xcompiler", true},
    {"cubin", "cubin"},
    {"cudart", "cudart", true},
    {"debug", "g"},
    {"default-stream", "default-stream", true},
    {"device-as-default-execution-space", "default-device"},
    {"device-c", "dc"},
    {"device-int128", "device-int128"},
    {"diag-suppress", "diag-suppress", true},
    {"disable-warnings", "w"},
    {"dlink-time-opt", "dlto"},
    {"expt-extended-lambda", "expt-extended-lambda"},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr"},
    {"extended-lambda", "extended-lambda"},
    {"forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler"},
    {"generate-line-info", "lineinfo"},
    {"gpu-code", "code", true},
    {"keep", "keep"},
    {"library", "l", true},
    {"library-path", "L", true},
    {"linker-options", "Xlinker", true},
    {"machine", "m", true},
    {"optimize", "O", true},  // of the host's code: nvcc always optimizes the device's
    {"output-file", "o", true},
    {"ptx", "ptx"},
    {"relocatable-device-code", "rdc", true},
    {"resource-usage", "res-usage"},
    {"shared", "shared"},
    {"source-in-ptx", "src-in-ptx"},
    {"threads", "t", true},
    {"verbose", "v"},
    {"Werror", "Werror", true},
    {"x", "x", true},
    {"Xcudafe", "Xcudafe", true},
    {"Xfatbin", "Xfatbin", true}};

/// These take their value with nothing in between, as in -DN=4 and -O3.
constexpr llvm::StringLiteral kJoinedLetters = "DUILlOm";

/// The spelling, and the value if it is in the same word. One dash is as good as two.
std::pair<const NvccSpelling*, llvm::StringRef> look_up_option(llvm::StringRef word) {
  const auto named = [](llvm::StringRef name) {
    return llvm::find_if(kNvccSpellings, [&](const NvccSpelling& spelling) {
      return name == spelling.name || name == spelling.short_name;
    });
  };
  if (word.size() > 1 && word[0] == '-') {
    const auto [name, value] = word.ltrim('-').split('=');
    if (const auto* found = named(name); found != std::end(kNvccSpellings)) return {found, value};
    if (kJoinedLetters.contains(word[1])) return {named(word.substr(1, 1)), word.substr(2)};
    if (word[1] == 'W') return {named("w"), ""};
  }
  throw InputError("'{}' is not a build option of CUDA that toofast knows", word.str());
}

}  // namespace

std::vector<NvccOption> parse_nvcc_options(std::span<const std::string> words) {
  std::vector<NvccOption> options;
  for (size_t i = 0; i < words.size(); ++i) {
    auto [spelling, value] = look_up_option(words[i]);
    if (spelling->takes_value && value.empty()) {
      if (++i == words.size()) throw InputError("the build option {} needs a value", words.back());
      value = words[i];
    }
    options.push_back({spelling->name.str(), spelling->effect, value.str()});
  }
  return options;
}

}  // namespace toofast::cuda_file
