#include "cli/explain/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "analyzer/rules/judge.hpp"
#include "cli/explain/page_text.hpp"
#include "cli/explain/twins.hpp"
#include "formats/rule_summary.hpp"
#include "model/installation.hpp"
#include "model/nearest.hpp"

namespace toofast {
namespace {

std::vector<std::string> explained_rules() {
  std::vector<std::string> rules = allowance_names();
  rules.emplace_back("unused-allowance");
  std::ranges::sort(rules);
  return rules;
}

void check_rule_exists(const std::string& rule) {
  const std::vector<std::string> rules = explained_rules();
  if (std::ranges::count(rules, rule) > 0) return;
  throw InputError("there is no rule '{}'; did you mean '{}'?", rule, nearest_name(rule, rules));
}

std::filesystem::path pitfall_manifest(const std::string& rule) {
  return data_file("pitfalls/" + rule + ".toml");
}

}  // namespace

std::string list_rules() {
  const std::vector<std::string> rules = explained_rules();
  const size_t width = std::ranges::max(rules, {}, &std::string::size).size();
  std::string text;
  for (const std::string& rule : rules) {
    text += fmt::format("{:{}}  {}\n", rule, width, rule_summary(rule));
  }
  return text + "\n`toofast explain RULE` prints a rule's page, and --run runs its example.\n";
}

std::string rule_page(const std::string& rule, bool colour) {
  check_rule_exists(rule);
  const std::filesystem::path file = data_file("rules/" + rule + ".md");
  std::ifstream page(file);
  if (!page) throw InputError("cannot read {}; the installation is not whole", file.string());
  std::string text = page_text(page, colour);
  if (exists(pitfall_manifest(rule))) {
    text += fmt::format("\n`toofast explain {} --run` runs the example and its repair.\n", rule);
  }
  return text;
}

std::string run_twins(const std::string& rule, const Examiner& examine, bool colour) {
  check_rule_exists(rule);
  const std::filesystem::path manifest = pitfall_manifest(rule);
  if (exists(manifest)) return twin_reports(manifest, rule, examine, colour);
  return fmt::format(
      "`{0}` depends on a device and its driver, so it has no example that runs without one.\n"
      "`toofast explain {0}` describes a case.\n",
      rule);
}

}  // namespace toofast
