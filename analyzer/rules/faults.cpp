#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "analyzer/rules/facts.hpp"
#include "analyzer/rules/rule.hpp"
#include "model/quantity.hpp"

// The rules about the faults that the tracer saw.
namespace toofast {
namespace {

std::vector<Fault> faults_of(const Evidence& evidence, Fault::Kind kind) {
  std::vector<Fault> faults;
  if (evidence.trace) faults = evidence.trace->faults;
  std::erase_if(faults, [&](const Fault& fault) { return fault.kind != kind; });
  return faults;
}

std::string describe_work_item(const Fault& fault, const Witness& witness) {
  const Size3& id = witness.global_id;
  if (fault.dimensions <= 1) return fmt::format("work-item {}", id[0]);
  return fmt::format("work-item ({})", fmt::join(id.begin(), id.begin() + fault.dimensions, ", "));
}

std::string describe_element(const Fault& fault) {
  if (fault.array.empty()) return "memory outside every array";
  return fmt::format("`{}[{}]`", fault.array, fault.index);
}

std::string describe_action(const Fault& fault, const Witness& witness) {
  switch (witness.action) {
    case Witness::Action::Load: return "reads " + describe_element(fault);
    case Witness::Action::Store: return "writes " + describe_element(fault);
    case Witness::Action::Atomic: return "atomically accesses " + describe_element(fault);
    case Witness::Action::Barrier: return "waits at this barrier";
    case Witness::Action::Return: return "has returned";
    case Witness::Action::Loop: break;
  }
  return "never leaves this loop";
}

/// "in launch 3 of 10 of the step `scan`".
std::string describe_launch(const Plan& plan, size_t launch) {
  const size_t step = plan.launches.at(launch).step;
  const auto count_until = [&](size_t end) {
    return std::ranges::count(std::span(plan.launches).first(end), step, &Launch::step);
  };
  const auto all = count_until(plan.launches.size());
  if (all == 1) return fmt::format("in the step `{}`", plan.steps.at(step));
  return fmt::format("in launch {} of {} of the step `{}`", count_until(launch + 1), all,
                     plan.steps.at(step));
}

Finding& report_fault(const Evidence& evidence, const Fault& fault, Severity severity,
                      std::string message, Outcome& outcome) {
  Finding& finding = outcome.report(severity, std::move(message));
  const auto label = [&](const Witness& witness) {
    finding.labels.push_back({witness.where, describe_work_item(fault, witness) + " " +
                                                 describe_action(fault, witness)});
  };
  label(fault.witness);
  if (fault.other) label(*fault.other);
  if (evidence.plan && !evidence.plan->steps.empty()) {
    finding.notes.push_back(describe_launch(*evidence.plan, fault.launch));
  }
  if (fault.occurrences > 1) {
    finding.notes.push_back(
        fmt::format("this is the first of {} times", format_count(fault.occurrences)));
  }
  return finding;
}

std::string remedy_for_race(const Fault& fault) {
  const char* flag = fault.space == Space::Local ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
  if (fault.fence_flag_missing) return fmt::format("add {} to the barrier between the two", flag);
  // Both sides are one `+=` or `++`, which no barrier can split.
  if (fault.other && fault.other->action != fault.witness.action &&
      same_line(fault.other->where, fault.witness.where) &&
      fault.other->where.column == fault.witness.where.column && fault.space == Space::Global) {
    return "update the element with an atomic, or give each work-item its own";
  }
  if (fault.other && fault.other->group != fault.witness.group) {
    return "no barrier orders different work-groups: use atomics, separate elements or two "
           "launches";
  }
  return fmt::format("put barrier({}) between the two, or use atomics", flag);
}

}  // namespace

void out_of_bounds(const Evidence& evidence, Outcome& outcome) {
  for (const Fault& fault : faults_of(evidence, Fault::Kind::OutOfBounds)) {
    std::string message = "an access through a pointer into no array";
    std::string help = "check where the pointer comes from: it may be null or never set";
    if (!fault.array.empty()) {
      message = fmt::format("{} is {} of the array", describe_element(fault),
                            fault.index < 0 ? "before the start" : "past the end");
      if (fault.count) message += fmt::format(", whose length is {}", format_count(*fault.count));
      help = fault.index < 0 ? "guard the access, so that the index is never negative"
                             : fmt::format("guard the access, or make `{}` longer", fault.array);
    }
    report_fault(evidence, fault, Severity::Error, message, outcome).help = help;
  }
}

void data_race(const Evidence& evidence, Outcome& outcome) {
  for (const Fault& fault : faults_of(evidence, Fault::Kind::Race)) {
    report_fault(evidence, fault, Severity::Error,
                 "two work-items race on " + describe_element(fault), outcome)
        .help = remedy_for_race(fault);
  }
  for (const Fault& fault : faults_of(evidence, Fault::Kind::SharedVector)) {
    report_fault(evidence, fault, Severity::Warning,
                 "two work-items write different lanes of " + describe_element(fault), outcome)
        .help =
        "store through a scalar pointer: a driver may rewrite the whole vector for one lane";
  }
  for (const Fault& fault : faults_of(evidence, Fault::Kind::SameValueRace)) {
    report_fault(evidence, fault, Severity::Note,
                 "several work-items write one and the same value to " + describe_element(fault),
                 outcome);
  }
}

void barrier_divergence(const Evidence& evidence, Outcome& outcome) {
  for (const Fault& fault : faults_of(evidence, Fault::Kind::Divergence)) {
    report_fault(
        evidence, fault, Severity::Error,
        fmt::format("only part of work-group {} reaches this barrier", fault.witness.group),
        outcome)
        .help = "move the barrier out of every branch and loop that differs between work-items";
  }
}

void uninitialized_read(const Evidence& evidence, Outcome& outcome) {
  for (const Fault& fault : faults_of(evidence, Fault::Kind::UninitializedRead)) {
    report_fault(evidence, fault, Severity::Error,
                 describe_element(fault) + " is read before it is written", outcome)
        .help = "local memory starts undefined: write each element, then pass a barrier";
  }
}

void kernel_timeout(const Evidence& evidence, Outcome& outcome) {
  for (const Fault& fault : faults_of(evidence, Fault::Kind::Hang)) {
    report_fault(evidence, fault, Severity::Error, "the kernel never ends", outcome).help =
        "check the loop's condition against these inputs, and what is meant to change it";
  }
  if (outcome.findings.empty()) device_timeout(evidence, outcome);
}

}  // namespace toofast
