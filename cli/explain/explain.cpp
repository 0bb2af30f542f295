#include "cli/explain/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "analyzer/rules/judge.hpp"
#include "cli/explain/cuda_page.hpp"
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

std::filesystem::path pitfall_file(const std::string& rule, const std::string& extension) {
  return data_file("pitfalls/" + rule + extension);
}

std::string installed_text(const std::filesystem::path& file) {
  const std::ifstream stream(file);
  if (!stream) throw InputError("cannot read {}; the installation is not whole", file.string());
  std::ostringstream text;
  text << stream.rdbuf();
  return text.str();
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

std::string rule_page(const std::string& rule, bool colour, Language language) {
  check_rule_exists(rule);
  const bool cuda = language == Language::Cuda;
  std::string page = installed_text(data_file("rules/" + rule + ".md"));
  std::string footer;
  if (exists(pitfall_file(rule, ".toml"))) {
    footer = fmt::format("\n`toofast explain {} --run{}` runs the example and its repair{}.\n",
                         rule, cuda ? " --cuda" : "", cuda ? "" : "; --cuda shows them in CUDA");
    if (cuda) {
      page = with_ported_kernels(page, installed_text(pitfall_file(rule, ".cl")),
                                 installed_text(pitfall_file(rule, ".cu")));
    }
  }
  std::istringstream markdown(cuda ? with_cuda_nouns(page) : page);
  return page_text(markdown, colour) + footer;
}

std::string run_twins(const std::string& rule, const Examiner& examine, bool colour,
                      Language language) {
  check_rule_exists(rule);
  const std::filesystem::path manifest = pitfall_file(rule, ".toml");
  if (exists(manifest)) return twin_reports(manifest, rule, examine, colour, language);
  return fmt::format(
      "`{0}` depends on a device and its driver, so it has no example that runs without one.\n"
      "`toofast explain {0}` describes a case.\n",
      rule);
}

}  // namespace toofast
