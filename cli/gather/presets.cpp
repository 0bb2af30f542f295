#include "cli/gather/presets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analyzer/rules/judge.hpp"
#include "cli/plan/textures.hpp"

namespace toofast {
namespace {

/// Indices into `Plan::buffers`.
using BufferSet = std::set<size_t>;

template <typename Predicate>
BufferSet variables_preset(const Plan& plan, Preset preset, Predicate is_wanted) {
  BufferSet found;
  for (const Launch& launch : plan.launches) {
    const std::vector<Variable>& declared = plan.kernels[launch.kernel].signature.variables;
    for (const BoundVariable& bound : launch.variables) {
      const Variable& variable = *std::ranges::find(declared, bound.symbol, &Variable::symbol);
      if (plan.buffers[bound.buffer].preset == preset && is_wanted(variable))
        found.insert(bound.buffer);
    }
  }
  return found;
}

BufferSet variables_preset(const Plan& plan, Preset preset) {
  return variables_preset(plan, preset, [](const Variable&) { return true; });
}

std::string quoted_names(const Plan& plan, const BufferSet& buffers) {
  std::vector<std::string> names;
  for (const size_t buffer : buffers) names.push_back("`" + plan.buffers[buffer].name + "`");
  return fmt::to_string(fmt::join(names, ", "));
}

std::string flags_to_set(const Plan& plan, const BufferSet& buffers) {
  std::vector<std::string> flags;
  for (const size_t index : buffers) {
    const Buffer& buffer = plan.buffers[index];
    flags.push_back(*buffer.count > 1
                        ? fmt::format("--buffer {}=:FILL", buffer.name)
                        : fmt::format("--arg {}=VALUE{}", buffer.name,
                                      buffer.element.fields.size() > 1 ? ",..." : ""));
  }
  return fmt::to_string(fmt::join(flags, " "));
}

std::string blame_on(const Plan& plan, const BufferSet& buffers, std::string_view what) {
  return fmt::format("{}, which may be due to what was assumed for {}; give {}", what,
                     quoted_names(plan, buffers), flags_to_set(plan, buffers));
}

void note_presets(Evidence& evidence) {
  const Plan& plan = *evidence.plan;
  std::vector<std::string> parts;
  for (const auto& [preset, contents] :
       {std::pair(Preset::Guess, "random values"), std::pair(Preset::Zero, "zero"),
        std::pair(Preset::Initializer, "the initializer")}) {
    const BufferSet buffers = variables_preset(plan, preset);
    if (!buffers.empty())
      parts.push_back(fmt::format("{} for {}", contents, quoted_names(plan, buffers)));
  }
  if (parts.empty()) return;
  evidence.skipped.push_back(
      {"host's values",
       fmt::format("assumed {}; --arg or --buffer sets a variable", fmt::join(parts, " and "))});
}

/// A guess that steers accesses may cause a fault, and changes every count.
void withdraw_steered_trace(Evidence& evidence) {
  const BufferSet steering =
      variables_preset(*evidence.plan, Preset::Guess,
                       [](const Variable& one) { return one.integers_steer || one.floats_steer; });
  if (steering.empty()) return;
  for (const Finding& finding : judge(evidence).findings) {
    const bool needs_no_trace =
        finding.rule == "impossible-bandwidth" || finding.rule == "impossible-flops";
    if (!decides(finding) || needs_no_trace) continue;
    evidence.trace = Missing{blame_on(*evidence.plan, steering, "it shows " + finding.rule)};
    evidence.comparisons.clear();
    evidence.constant_by_fill.clear();
    evidence.failure.reset();
    return;
  }
}

/// A file was made with the host's values, and a guess may lie outside a function's domain.
void withdraw_guessed_outputs(Evidence& evidence) {
  const BufferSet guessed = variables_preset(*evidence.plan, Preset::Guess);
  if (guessed.empty()) return;
  const auto withdraw = [&](std::string_view what, const auto& is_doubtful) {
    if (std::erase_if(evidence.comparisons, is_doubtful) > 0)
      evidence.skipped.push_back({"output", blame_on(*evidence.plan, guessed, what), true});
  };
  withdraw("it differs from the file", [](const Comparison& comparison) {
    return comparison.subject.oracle == Oracle::File &&
           (comparison.wrong || comparison.unequal_prefix);
  });
  withdraw("it is all NaN",
           [](const Comparison& comparison) { return comparison.weakness == Weakness::AllNan; });
}

/// An array that a kernel updates in place starts as zeros, which are no choice of the user's.
void withdraw_constant_outputs(Evidence& evidence) {
  const Plan& plan = *evidence.plan;
  const BufferSet zeroed = variables_preset(plan, Preset::Zero);
  if (zeroed.empty() || evidence.constant_by_fill.empty() ||
      std::ranges::any_of(plan.buffers, &Fill::given, &Buffer::fill)) {
    return;
  }
  evidence.constant_by_fill.clear();
  evidence.skipped.push_back({"output", blame_on(plan, zeroed, "it is constant"), true});
}

/// The host may have made the texture in another way, and then another answer is right.
void own_up_to_textures(Evidence& evidence) {
  if (!evidence.timing && evidence.comparisons.empty()) return;
  std::set<size_t> noted;
  for (const auto& [buffer, texture] : textures_of(*evidence.plan)) {
    if (texture->width == 0 || !noted.insert(buffer).second) continue;
    const std::string& name = evidence.plan->buffers[buffer].name;
    evidence.skipped.push_back(
        {"host's values",
         fmt::format(
             "the texture `{}` has rows of {} texels, {} sampling and {} coordinates that {}", name,
             texture->width, texture->linear ? "linear" : "point",
             texture->normalized ? "normalized" : "unnormalized",
             texture->wrap && texture->normalized ? "wrap" : "clamp")});
    if (texture->stated || std::erase_if(evidence.comparisons, [](const Comparison& comparison) {
                             return comparison.wrong.has_value();
                           }) == 0) {
      continue;
    }
    evidence.skipped.push_back(
        {"output",
         fmt::format("it differs, which may be due to what was assumed for `{0}`; give --arg "
                     "{0}.width=TEXELS, and .linear, .normalized or .wrap where they are true",
                     name),
         true});
  }
}

}  // namespace

std::optional<Missing> lacks_host_data(const Plan& plan) {
  for (const Kernel& kernel : plan.kernels) {
    if (!kernel.signature.unbound_texture.empty()) return Missing{kernel.signature.unbound_texture};
  }
  BufferSet with_pointers;
  for (size_t i = 0; i < plan.buffers.size(); ++i) {
    if (holds_addresses(plan.buffers[i].element)) with_pointers.insert(i);
  }
  if (!with_pointers.empty()) {
    return Missing{fmt::format(
        "only the host knows where the pointers in {} lead; pass them as parameters, or in a "
        "struct by value",
        quoted_names(plan, with_pointers))};
  }
  const BufferSet sizes = variables_preset(plan, Preset::Guess, [](const Variable& variable) {
    return !variable.is_array && variable.integers_steer;
  });
  if (sizes.empty()) return std::nullopt;
  return Missing{fmt::format("which memory is accessed depends on {}, which the host sets; give {}",
                             quoted_names(plan, sizes), flags_to_set(plan, sizes))};
}

std::optional<Missing> unshared_guess(const Plan& tested, const Plan& reference) {
  BufferSet alone;
  const auto add_unknown_to = [&](const Plan& other, BufferSet guessed) {
    for (const Launch& launch : other.launches) {
      for (const size_t buffer : buffers_of(launch)) guessed.erase(buffer);
    }
    alone.merge(guessed);
  };
  add_unknown_to(reference, variables_preset(tested, Preset::Guess));
  add_unknown_to(tested, variables_preset(reference, Preset::Guess));
  if (alone.empty()) return std::nullopt;
  return Missing{
      fmt::format("of the kernel and its reference only one reads {}, which the host sets; give {}",
                  quoted_names(reference, alone), flags_to_set(reference, alone))};
}

void own_up_to_presets(Evidence& evidence) {
  if (!evidence.plan || lacks_host_data(*evidence.plan)) return;
  note_presets(evidence);
  own_up_to_textures(evidence);
  withdraw_guessed_outputs(evidence);
  withdraw_constant_outputs(evidence);
  withdraw_steered_trace(evidence);
}

}  // namespace toofast
