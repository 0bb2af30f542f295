#include <fmt/format.h>

#include "analyzer/rules/rule.hpp"
#include "analyzer/rules/scene.hpp"
#include "model/quantity.hpp"

// The rules about the faults that the tracer saw, but for races.
namespace toofast {
namespace {

void report_misalignment(const Scene& scene, Outcome& outcome) {
  const Fault& fault = scene.fault;
  Finding& finding =
      scene.report(Severity::Error,
                   fmt::format("an access at byte {} of `{}` is not aligned to {} bytes",
                               fault.byte_offset, fault.array, fault.alignment),
                   outcome);
  finding.notes.emplace_back("a GPU aborts the launch with \"misaligned address\"");
  finding.help = fmt::format(
      "cast the pointer only at a multiple of {} bytes, and take the elements before that one by "
      "one",
      fault.alignment);
}

std::string describe_overrun(const Scene& scene) {
  const Fault& fault = scene.fault;
  if (fault.array.empty()) return "an access through a pointer into no array";
  return fmt::format("{} is {} of the array{}", scene.element(),
                     fault.index < 0 ? "before the start" : "past the end",
                     fault.count ? ", whose length is " + format_count(*fault.count) : "");
}

std::string remedy_for_overrun(const Fault& fault) {
  if (fault.array.empty()) return "check where the pointer comes from: it may be null or never set";
  if (fault.index < 0) return "guard the access, so that the index is never negative";
  if (fault.detail != Fault::Detail::DynamicShared) {
    return fmt::format("guard the access, or make `{}` longer", fault.array);
  }
  return fmt::format(
      "{}give `{}` its size in bytes with --shared, as with the third value in <<<...>>>",
      fault.count == 0 ? "" : "guard the access, or ", fault.array);
}

void report_bad_mask(const Scene& scene, Outcome& outcome) {
  const bool absent = scene.fault.detail == Fault::Detail::AbsentLane;
  scene
      .report(Severity::Error,
              fmt::format("the mask {:#010x} {}", scene.fault.lane_mask,
                          absent ? "names a lane that does not come to this call with the same mask"
                                 : "leaves out a lane that makes this call"),
              outcome)
      .help =
      "the mask must name just the lanes that make the call: move the call out of the "
      "branch, or take the mask from a __ballot_sync before it";
}

}  // namespace

void out_of_bounds(const Evidence& evidence, Outcome& outcome) {
  for (const Scene& scene : scenes_of(evidence, Fault::Kind::OutOfBounds)) {
    if (scene.fault.detail == Fault::Detail::Misaligned) {
      report_misalignment(scene, outcome);
      continue;
    }
    scene.report(Severity::Error, describe_overrun(scene), outcome).help =
        remedy_for_overrun(scene.fault);
  }
}

void barrier_divergence(const Evidence& evidence, Outcome& outcome) {
  for (const Scene& scene : scenes_of(evidence, Fault::Kind::Divergence)) {
    if (scene.fault.detail != Fault::Detail::None) {
      report_bad_mask(scene, outcome);
      continue;
    }
    const Vocabulary& words = scene.words();
    scene
        .report(Severity::Error,
                fmt::format("only part of {} reaches this {}", scene.group(scene.fault.witness),
                            words.barrier),
                outcome)
        .help = fmt::format("move the {} out of every branch and loop that differs between {}s",
                            words.barrier, words.item);
  }
}

void uninitialized_read(const Evidence& evidence, Outcome& outcome) {
  for (const Scene& scene : scenes_of(evidence, Fault::Kind::UninitializedRead)) {
    scene.report(Severity::Error, scene.element() + " is read before it is written", outcome).help =
        scene.fault.space != Space::Local
            ? fmt::format(
                  "`{}` starts unwritten: store to each element first, or give it another fill",
                  scene.fault.array)
            : fmt::format("{} starts undefined: write each element, then pass a {}",
                          scene.words().local_memory, scene.words().barrier);
  }
}

void kernel_timeout(const Evidence& evidence, Outcome& outcome) {
  for (const Scene& scene : scenes_of(evidence, Fault::Kind::Hang)) {
    scene.report(Severity::Error, "the kernel never ends", outcome).help =
        "check the loop's condition against these inputs, and what is meant to change it";
  }
  if (outcome.findings.empty()) device_timeout(evidence, outcome);
}

void failed_launch(const Evidence& evidence, Outcome& outcome) {
  for (const Scene& scene : scenes_of(evidence, Fault::Kind::Trap)) {
    scene.report(Severity::Error, "a failed assertion or a trap aborts the launch", outcome).help =
        "if it guards the inputs, give ones that it accepts with --arg and --buffer";
  }
  if (outcome.findings.empty()) device_refusal(evidence, outcome);
}

}  // namespace toofast
