#include <fmt/format.h>

#include <set>

#include "analyzer/rules/scene.hpp"

namespace toofast {
namespace {

/// Both sides are one assignment, `+=` or `++`; or they lie in one macro.
bool races_with_itself(const Fault& fault) {
  return fault.other && fault.other->where == fault.witness.where;
}

std::string remedy_for_one_place(const Scene& scene) {
  const Fault& fault = scene.fault;
  const Vocabulary& words = scene.words();
  const bool both_write = fault.other && fault.other->action == fault.witness.action;
  std::string remedy =
      both_write
          ? fmt::format("let one {} write the element, or give each its own", words.item)
          : fmt::format("update the element with {}, or give each {} its own",
                        scene.is_cuda() ? "atomicAdd or another atomic" : "an atomic", words.item);
  if (fault.space != Space::Local) return remedy;
  return fmt::format("{}; if these are two rounds of a loop, put a {} between the rounds", remedy,
                     words.barrier);
}

std::string remedy_for_race(const Scene& scene) {
  const Fault& fault = scene.fault;
  const Vocabulary& words = scene.words();
  const char* flag = fault.space == Space::Local ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
  if (fault.fence_flag_missing && !scene.is_cuda()) {
    return fmt::format("add {} to the barrier between the two", flag);
  }
  if (fault.detail == Fault::Detail::FenceMissing) {
    return "put __threadfence() between the write and the flag or atomic that announces it";
  }
  if (races_with_itself(fault)) return remedy_for_one_place(scene);
  if (fault.other && fault.other->group != fault.witness.group) {
    return fmt::format("no {} orders different {}s: use atomics, separate elements or two launches",
                       words.barrier, words.group);
  }
  if (!scene.is_cuda()) return fmt::format("put barrier({}) between the two, or use atomics", flag);
  // The witness is only the first pair: others may lie further apart.
  return scene.within_warp() ? "put __syncwarp() between the two if the data stays within a warp, "
                               "and __syncthreads() if it does not"
                             : "put __syncthreads() between the two: they are in different warps, "
                               "which __syncwarp() does not order";
}

/// One flag repairs them all, so each array gets one finding.
void report_unfenced_reads(const Evidence& evidence, Outcome& outcome) {
  std::set<std::string> arrays;
  for (const Scene& scene : scenes_of(evidence, Fault::Kind::UnfencedRead)) {
    if (!arrays.insert(scene.fault.array).second) continue;
    Finding& finding = scene.report(Severity::Warning,
                                    fmt::format("{} is written after another {} read it, and the "
                                                "barrier between them does not cover its memory",
                                                scene.element(), scene.words().item),
                                    outcome);
    finding.notes.emplace_back(
        "that is a race by the specification, but real code relies on the read being over at any "
        "barrier");
    finding.help = remedy_for_race(scene);
  }
}

}  // namespace

void data_race(const Evidence& evidence, Outcome& outcome) {
  for (const Scene& scene : scenes_of(evidence, Fault::Kind::Race)) {
    Finding& finding = scene.report(
        Severity::Error, fmt::format("two {}s race on {}", scene.words().item, scene.element()),
        outcome);
    if (scene.within_warp() && !races_with_itself(scene.fault)) {
      finding.notes.emplace_back(
          "both are in one warp, but that is no defence: since Volta its lanes need not run in "
          "lock step, and `volatile` does not order them");
    }
    finding.help = remedy_for_race(scene);
  }
  report_unfenced_reads(evidence, outcome);
  for (const Scene& scene : scenes_of(evidence, Fault::Kind::SharedVector)) {
    scene
        .report(
            Severity::Warning,
            fmt::format("two {}s write different lanes of {}", scene.words().item, scene.element()),
            outcome)
        .help =
        "store through a scalar pointer: a driver may rewrite the whole vector for one lane";
  }
  for (const Scene& scene : scenes_of(evidence, Fault::Kind::SameValueRace)) {
    scene.report(Severity::Note,
                 fmt::format("several {}s write one and the same value to {}", scene.words().item,
                             scene.element()),
                 outcome);
  }
}

}  // namespace toofast
