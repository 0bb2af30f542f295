#include <clang/Basic/Diagnostic.h>
#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <llvm/TargetParser/Host.h>

#include "analyzer/compiler/frontend/options.hpp"
#include "model/errors.hpp"
#include "model/installation.hpp"

namespace toofast {
namespace {

constexpr llvm::StringLiteral kCudaStandards[] = {"c++11", "c++14", "c++17", "c++20"};

/// These options of nvcc and NVRTC only matter to the code generator. One dash is as good as two.
constexpr llvm::StringLiteral kIgnoredCudaOptions[] = {"O1",
                                                       "O2",
                                                       "O3",
                                                       "arch",
                                                       "expt-extended-lambda",
                                                       "expt-relaxed-constexpr",
                                                       "extended-lambda",
                                                       "extra-device-vectorization",
                                                       "fmad",
                                                       "ftz",
                                                       "g",
                                                       "generate-line-info",
                                                       "gpu-architecture",
                                                       "lineinfo",
                                                       "maxrregcount",
                                                       "prec-div",
                                                       "prec-sqrt",
                                                       "restrict",
                                                       "use_fast_math",
                                                       "w"};

struct CudaBuildOptions {
  std::string standard = "c++17";
  std::vector<std::string> forwarded;
  bool optimizer_disabled = false;
};

CudaBuildOptions parse_cuda_options(const std::string& text) {
  CudaBuildOptions options;
  const std::vector<std::string> words = split_words(text);
  for (size_t i = 0; i < words.size(); ++i) {
    const llvm::StringRef word = words[i];
    const auto [name, value] = word.ltrim('-').split('=');
    if (word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-I")) {
      options.forwarded.push_back(word.str());
      if (word.size() > 2) continue;
      if (++i == words.size()) throw InputError("the build option {} needs a value", word.str());
      options.forwarded.push_back(words[i]);
    } else if (name == "std" && llvm::is_contained(kCudaStandards, value)) {
      options.standard = value;
    } else if (name == "G" || name == "device-debug" || name == "O0") {
      options.optimizer_disabled = true;
    } else if (!llvm::is_contained(kIgnoredCudaOptions, name)) {
      throw InputError("'{}' is not a build option of CUDA that toofast knows", words[i]);
    }
  }
  return options;
}

/// Clang's driver knows where the host keeps its C++ library, and how to describe the host to the
/// device's side of a compilation.
std::vector<std::string> device_side_arguments(const std::string& standard) {
  const std::filesystem::path headers = data_file("include");
  const std::vector<std::string> words = {
      "clang++", "--driver-mode=g++", "--no-default-config", "-xcuda", "--cuda-device-only",
      "--cuda-gpu-arch=sm_70", "--cuda-feature=+ptx70",
      // No toolkit is here, and so none that is installed changes the result.
      "--cuda-path=" + headers.string(), "-nocudainc", "-nocudalib", "-nobuiltininc", "-isystem",
      headers / "cuda", "-isystem", headers / "clang/cuda_wrappers", "-isystem", headers / "clang",
      "-include", headers / "cuda/toofast_cuda.h", "-std=" + standard, "-O2", "-w",
      // nvcc only warns of it.
      "-Wno-c++11-narrowing", "-fno-discard-value-names", "-fno-color-diagnostics",
      "-fdebug-compilation-dir=/", "-ferror-limit=10", "-fsyntax-only", "-"};
  std::vector<const char*> command;
  command.reserve(words.size());
  for (const std::string& word : words) command.push_back(word.c_str());
  clang::DiagnosticsEngine engine(new clang::DiagnosticIDs, new clang::DiagnosticOptions,
                                  new clang::IgnoringDiagConsumer);
  clang::driver::Driver driver("/usr/bin/clang++", llvm::sys::getProcessTriple(), engine);
  const std::unique_ptr<clang::driver::Compilation> compilation(driver.BuildCompilation(command));
  if (!compilation || compilation->getJobs().size() != 1) {
    throw std::logic_error("Clang's driver refuses the options for CUDA");
  }
  const auto& arguments = compilation->getJobs().begin()->getArguments();
  return {std::next(arguments.begin()), arguments.end()};  // without "-cc1"
}

}  // namespace

ClangOptions cuda_options(const Source& source) {
  const CudaBuildOptions build = parse_cuda_options(source.build_options);
  std::vector<std::string> arguments = device_side_arguments(build.standard);
  arguments.insert(arguments.end(),
                   {"-debug-info-kind=line-tables-only", "-fcuda-allow-variadic-functions"});
  add_user_options(source, build.forwarded, arguments);
  return {std::move(arguments), build.optimizer_disabled};
}

}  // namespace toofast
