#include <llvm/Support/Regex.h>

#include "analyzer/compiler/frontend/clang_run.hpp"
#include "analyzer/compiler/frontend/cuda/compile_cuda.hpp"
#include "model/errors.hpp"

namespace toofast {
namespace {

bool lacks_collective(const std::string& diagnostics) {
  return llvm::Regex("(undeclared identifier|call to) '((intel_|get_)?sub|work)_group_")
      .match(diagnostics);
}

Known<Program> compile_opencl(const Source& source, const Dialect& dialect) {
  const std::string file = source.file.string();
  const ClangOptions options = clang_options(source, dialect, Collectives::OfDialect);
  const FileTexts texts = {{file, read_source(file)}};
  Known<Program> program = run_clang(file, texts, options);
  // Drivers declare these by default. Announcing them at once would turn a kernel that can do
  // without them into one that cannot be traced.
  if (!program && lacks_collective(program.reason())) {
    program = run_clang(file, texts, clang_options(source, dialect, Collectives::All));
  }
  return program;
}

/// For a file whose name leaves its language open.
const char* note_on_language(const Source& source) {
  const std::string extension = llvm::StringRef(source.file.extension().string()).lower();
  if (source.is_cuda() || extension == ".cl" || extension == ".ocl") return "";
  return "\nnote: it was read as OpenCL C; the name of a CUDA file ends in .cu or .cuh";
}

}  // namespace

Program compile(const Source& source, const Dialect& dialect) {
  const std::string file = source.file.string();
  Known<Program> program =
      source.is_cuda() ? cuda_file::compile_cuda(source, dialect) : compile_opencl(source, dialect);
  if (!program) {
    throw InputError("{} does not compile:\n{}{}", file, program.reason(),
                     note_on_language(source));
  }
  if (program->kernels.empty()) {
    throw InputError("{} defines no kernel: no function in it is marked `kernel`", file);
  }
  return std::move(*program);
}

}  // namespace toofast
