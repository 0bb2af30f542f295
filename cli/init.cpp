#include "cli/init.hpp"

#include "analyzer/compiler/variable_use.hpp"
#include "cli/arguments.hpp"
#include "cli/kernel_choice.hpp"
#include "cli/output.hpp"
#include "cli/specimen.hpp"
#include "cli/terminal.hpp"
#include "formats/manifest/manifest.hpp"

namespace toofast {
namespace {

/// The compiler runs in a child, since it may crash or never end.
std::string starter_for(const Benchmark& benchmark, const std::filesystem::path& folder) {
  const Source& source = *benchmark.source;
  const auto answer = call_in_child([&](Status& status) {
    status.enter(Stage::Compiling, kCompileLimitSeconds);
    Program program = compile(source_for(source, benchmark.launch.kernel));
    study_variables(program);
    std::vector<Signature> kernels = program.kernels;
    std::erase_if(kernels, [](const Signature& kernel) { return !kernel.refusal.empty(); });
    if (benchmark.launch.kernel || kernels.empty()) {
      kernels = {choose_kernel(program.kernels, benchmark.launch.kernel, source)};
    }
    return starter_manifest(source, kernels, folder);
  });
  if (const auto* death = std::get_if<Death>(&answer)) {
    throw InputError("{}: the compiler {}", source.file.string(), death->cause);
  }
  return std::get<std::string>(answer);
}

}  // namespace

void write_starter(const Request& request) {
  const std::vector<std::filesystem::path>& files = request.output.files;
  if (files.size() > 1) throw InputError("-o is given twice");
  if (files.empty() || files[0] == "-") {
    print_whole(starter_for(request.benchmark, "."));
    return;
  }
  const std::filesystem::path& file = files[0];
  check_writable(file, "-o");
  if (!is_manifest_name(file)) throw InputError("-o: a manifest's name ends in .toml");
  if (exists(file) && !request.overwrites) {
    throw InputError("-o: {} exists; --force replaces it", file.string());
  }
  write_file(file,
             starter_for(request.benchmark, file.has_parent_path() ? file.parent_path() : "."));
  complain("note", fmt::format("wrote {0}; try 'toofast check {0}'", file.string()));
}

}  // namespace toofast
