#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/Regex.h>

#include "analyzer/compiler/frontend/declarations.hpp"
#include "analyzer/compiler/frontend/options.hpp"
#include "analyzer/compiler/lowering.hpp"
#include "analyzer/compiler/program.hpp"
#include "model/errors.hpp"

namespace toofast {
namespace {

/// Generates IR with no back end behind it, and reads the syntax tree while that still exists.
class ProgramAction : public clang::ASTFrontendAction {
 public:
  ProgramAction(Program& program, bool optimizer_disabled)
      : program_(program), optimizer_disabled_(optimizer_disabled) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& clang,
                                                        llvm::StringRef file) override {
    generator_ = clang::CreateLLVMCodeGen(
        clang.getDiagnostics(), file, &clang.getVirtualFileSystem(), clang.getHeaderSearchOpts(),
        clang.getPreprocessorOpts(), clang.getCodeGenOpts(), context_);
    return std::unique_ptr<clang::ASTConsumer>(generator_);
  }

  void EndSourceFileAction() override {
    clang::CompilerInstance& clang = getCompilerInstance();
    if (clang.getDiagnostics().hasErrorOccurred()) return;
    llvm::Module& module = *generator_->GetModule();
    strip_library_lines(*generator_, clang.getASTContext());
    label_variables(module, clang.getASTContext());
    if (optimizer_disabled_) module.getOrInsertNamedMetadata(kOptimizerDisabledMetadata);
    program_.kernels = kernel_signatures(*generator_, clang.getASTContext());
    llvm::raw_string_ostream bitcode(program_.bitcode);
    llvm::WriteBitcodeToFile(module, bitcode);
  }

  Program& program_;
  bool optimizer_disabled_;
  llvm::LLVMContext context_;
  clang::CodeGenerator* generator_ = nullptr;  ///< owned by Clang
};

std::unique_ptr<llvm::MemoryBuffer> read_source(const std::string& file) {
  auto text = llvm::MemoryBuffer::getFile(file);
  if (!text) throw InputError("cannot read {}: {}", file, text.getError().message());
  if ((*text)->getBuffer().contains('\0')) {
    throw InputError("{} is binary or UTF-16; a kernel must be source code in UTF-8", file);
  }
  return std::move(*text);
}

void configure(clang::CompilerInstance& clang, const ClangOptions& options,
               const std::string& file) {
  std::vector<const char*> arguments;
  arguments.reserve(options.arguments.size());
  for (const std::string& argument : options.arguments) arguments.push_back(argument.c_str());
  clang::DiagnosticsEngine engine(new clang::DiagnosticIDs, new clang::DiagnosticOptions,
                                  new clang::IgnoringDiagConsumer);
  if (!clang::CompilerInvocation::CreateFromArgs(clang.getInvocation(), arguments, engine)) {
    throw std::logic_error("Clang refuses the options that it was given");
  }
  clang.getCodeGenOpts().EmitDeclMetadata = true;
  clang.getFrontendOpts().DisableFree = false;
  clang::FrontendInputFile& input = clang.getFrontendOpts().Inputs.front();
  input = {file, input.getKind()};
  const std::string text = read_source(file)->getBuffer().str() + options.epilogue;
  clang.getPreprocessorOpts().addRemappedFile(
      file, llvm::MemoryBuffer::getMemBufferCopy(text, file).release());
}

/// The program, or Clang's diagnostics.
Known<Program> run_clang(const std::string& file, const ClangOptions& options) {
  std::string diagnostics;
  llvm::raw_string_ostream diagnostics_stream(diagnostics);
  Program program;
  ProgramAction action(program, options.optimizer_disabled);

  clang::CompilerInstance clang;
  configure(clang, options, file);
  clang.createDiagnostics(
      new clang::TextDiagnosticPrinter(diagnostics_stream, &clang.getDiagnosticOpts()));
  clang.setVerboseOutputStream(std::make_unique<llvm::raw_null_ostream>());
  if (!clang.ExecuteAction(action)) return Missing{llvm::StringRef(diagnostics).rtrim().str()};
  return program;
}

bool lacks_collective(const std::string& diagnostics) {
  return llvm::Regex("(undeclared identifier|call to) '((intel_|get_)?sub|work)_group_")
      .match(diagnostics);
}

Known<Program> compile_opencl(const Source& source, const Dialect& dialect) {
  const std::string file = source.file.string();
  Known<Program> program = run_clang(file, clang_options(source, dialect, Collectives::OfDialect));
  // Drivers declare these by default. Announcing them at once would turn a kernel that can do
  // without them into one that cannot be traced.
  if (!program && lacks_collective(program.reason())) {
    program = run_clang(file, clang_options(source, dialect, Collectives::All));
  }
  return program;
}

Known<Program> compile_cuda(const Source& source) {
  ClangOptions options = cuda_options(source);
  options.epilogue = instantiation_of(source.instantiations);
  return run_clang(source.file.string(), options);
}

}  // namespace

Program compile(const Source& source, const Dialect& dialect) {
  const std::string file = source.file.string();
  Known<Program> program =
      source.is_cuda() ? compile_cuda(source) : compile_opencl(source, dialect);
  if (!program) throw InputError("{} does not compile:\n{}", file, program.reason());
  if (program->kernels.empty() && source.is_cuda()) {
    throw InputError(
        "{} defines no kernel: no function in it is marked `__global__`, or it is a template, "
        "which must be named with its arguments, as in --kernel 'reduce<256, float>'",
        file);
  }
  if (program->kernels.empty()) {
    throw InputError("{} defines no kernel: no function in it is marked `kernel`", file);
  }
  return std::move(*program);
}

}  // namespace toofast
