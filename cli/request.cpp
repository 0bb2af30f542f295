#include "cli/request.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/flags/subcommands.hpp"
#include "cli/help.hpp"
#include "model/nearest.hpp"

namespace toofast {
namespace {

constexpr const char* kSeparateProgram =
    "write 'toofast watch [FLAGS] -- PROGRAM [ARGUMENTS]', to show whose it is";

[[noreturn]] void refuse_flag(const CLI::App& command, const std::string& word) {
  std::vector<std::string> flags;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
  }
  const std::string flag = word.substr(0, word.find('='));
  if (command.get_name() == "watch" && command.count("PROGRAM") > 0) {
    throw InputError("{} follows the program; {}", flag, kSeparateProgram);
  }
  throw InputError("'{}' has no flag {}; did you mean {}?", command.get_name(), flag,
                   nearest_name(flag, flags));
}

[[noreturn]] void refuse_command(const CLI::App& app, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  throw InputError("there is no command '{}'; did you mean '{}'? See 'toofast --help'", word,
                   nearest_name(word, names));
}

void refuse_leftovers(const CLI::App& command) {
  std::vector<std::string> words = command.remaining();
  std::erase(words, "--");
  if (words.empty()) return;
  const auto flag = std::ranges::find_if(words, [](auto& word) { return word.starts_with('-'); });
  if (command.get_parent() == nullptr && flag != words.begin()) refuse_command(command, words[0]);
  if (flag != words.end()) refuse_flag(command, *flag);
  throw InputError("'{}' is one word too many; each flag takes one value", words[0]);
}

/// CLI11 wants the words in reverse, and would give `--flag=` the next word for its value.
std::vector<std::string> words_for_parser(std::span<const std::string> words) {
  std::vector<std::string> prepared;
  for (const std::string& word : words) {
    const bool empty_value = word.starts_with("--") && word.find('=') == word.size() - 1;
    prepared.push_back(empty_value ? word.substr(0, word.size() - 1) : word);
    if (empty_value) prepared.emplace_back();
  }
  std::ranges::reverse(prepared);
  return prepared;
}

/// Takes what follows `watch ... --` off the words, since none of it is ours to read.
std::vector<std::string> take_program(std::span<const std::string>& words) {
  const auto mark = std::ranges::find(words, "--");
  if (mark == words.end() || words.front() != "watch") return {};
  std::vector<std::string> program(mark + 1, words.end());
  words = {words.begin(), mark};
  return program;
}

/// The `--` may be left out where no flag follows the program's name.
void settle_program(std::span<const std::string> words, Request& request) {
  std::vector<std::string>& program = request.watch.program;
  const std::vector<std::string> loose(request.paths.begin(), request.paths.end());
  request.paths.clear();
  if (!loose.empty() && !program.empty()) {
    throw InputError("'{}' is one word too many; each flag takes one value", loose[0]);
  }
  if (!std::ranges::equal(loose, words.last(loose.size()))) {
    throw InputError("a flag follows the program; {}", kSeparateProgram);
  }
  if (program.empty()) program = loose;
  if (program.empty()) throw InputError("'watch' needs a program: toofast watch -- PROGRAM");
}

}  // namespace

Request parse_command_line(std::span<const std::string> words) {
  Request request;
  request.watch.program = take_program(words);
  CLI::App app(TOOFAST_DESCRIPTION ".", "toofast");
  app.allow_extras()->require_subcommand(0, 1);
  app.set_version_flag("--version", "toofast " TOOFAST_VERSION);
  add_commands(app, request);
  app.footer(kOverview);
  try {
    app.parse(words_for_parser(words));
  } catch (const CLI::CallForHelp&) {
    return {.help = app.help()};
  } catch (const CLI::CallForVersion&) {
    return {.help = app.version() + "\n"};
  } catch (const CLI::ArgumentMismatch&) {
    throw InputError("{} needs a value", words.back());
  } catch (const CLI::ParseError& error) {
    throw InputError("{}", error.what());
  }
  refuse_leftovers(app);
  if (app.get_subcommands().empty()) throw InputError("no command was given\n\n{}", app.help());
  const CLI::App& command = *app.get_subcommands()[0];
  refuse_leftovers(command);
  for (const CLI::Option* option : command.get_options()) {
    if (option->count() > 0 && option->nonpositional()) request.flags.push_back(option->get_name());
  }
  if (request.command == Command::Watch) settle_program(words, request);
  if (!request.paths.empty()) {
    std::optional<Source>& source = request.benchmark.source;
    (source ? *source : source.emplace()).file = request.paths[0];
  }
  return request;
}

}  // namespace toofast
