#include "analyzer/compiler/host/host_kernel.hpp"

#include "analyzer/compiler/host/jit.hpp"
#include "analyzer/compiler/host/passes.hpp"
#include "analyzer/compiler/lowering.hpp"
#include "analyzer/compiler/passes/passes.hpp"

namespace toofast {
namespace {

KernelMap instrument(llvm::Function& kernel, Copy copy) {
  remove_traps(kernel);

  Survey survey;
  survey.map.is_cuda = is_cuda(*kernel.getParent());
  survey_regions(kernel, survey);
  survey_accesses(kernel, survey);
  const std::vector<BackEdge> back_edges = survey_loops(kernel, survey);
  const std::vector<llvm::Argument*> nullable = survey_null_tests(kernel);

  WorkItem item(kernel, survey.map);
  const Joins joins = survey.map.is_cuda && copy == Copy::Raw ? watch_joins(item) : Joins();
  count_operations(item, survey.map, copy == Copy::Optimized);
  watch_loops(item, back_edges);
  redirect_accesses(item, survey, copy == Copy::Raw);
  replace_work_item_functions(item, joins);
  admit_null(item, nullable);
  virtualize_regions(survey);
  item.finish();
  return std::move(survey.map);
}

}  // namespace

Known<HostKernel> build_host_kernel(const Program& program, const std::string& kernel, Copy copy,
                                    const HookLibrary& hooks) {
  auto context = std::make_unique<llvm::LLVMContext>();
  auto module = lower_kernel(program, kernel, *context);
  if (!module) return Missing{module.reason()};

  HostKernel host;
  if (copy == Copy::Optimized) host.removals = optimize_kernel(**module);
  host.map = instrument(*(*module)->getFunction(kernel), copy);
  if (auto failure = compile_for_host({std::move(*module), std::move(context)}, hooks, host)) {
    return *failure;
  }
  return host;
}

}  // namespace toofast
