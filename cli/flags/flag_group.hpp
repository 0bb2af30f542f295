#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <functional>

#include "model/benchmark.hpp"

namespace toofast {

/// Adds flags under one heading of the help. Each takes exactly one word, so that none can swallow
/// the file's name.
class FlagGroup {
 public:
  FlagGroup(CLI::App& command, std::string heading)
      : command_(command), heading_(std::move(heading)) {}

  void repeated(const std::string& flag, const char* value, const char* help,
                std::function<void(const std::string&)> take) {
    const auto take_all = [take = std::move(take)](const CLI::results_t& words) {
      std::ranges::for_each(words, take);
      return true;
    };
    command_.add_option(flag, CLI::callback_t(take_all), help)
        ->option_text(value)
        ->take_all()
        ->group(heading_);
  }

  void single(const std::string& flag, const char* value, const char* help, OptionalSetting& to) {
    repeated(flag, value, help, [flag, &to](const std::string& text) {
      if (to && to->origin == flag) throw InputError("{} is given twice", flag);
      if (to) throw InputError("{} and {} say the same; keep one", to->origin, flag);
      to = Setting{text, flag};
    });
  }

  void named(const std::string& flag, const char* value, const char* help,
             std::vector<Binding>& to) {
    repeated(flag, value, help, [flag, value, &to](const std::string& text) {
      const size_t equals = text.find('=');
      if (equals == 0 || equals == std::string::npos) {
        throw InputError("{}: '{}' is not of the form {}", flag, text, value);
      }
      const std::string name = text.substr(0, equals);
      to.push_back({name, {text.substr(equals + 1), flag + " " + name}});
    });
  }

 private:
  CLI::App& command_;
  std::string heading_;
};

}  // namespace toofast
