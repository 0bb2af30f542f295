#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>

namespace toofast {

struct Finished {
  int status = 0;  ///< as a shell gives it: 128 plus the signal, where one ended the program
  std::string out;
  std::string err;

  /// The first result of a report printed with `--format json`.
  nlohmann::json result() const { return nlohmann::json::parse(out).at("results").at(0); }
};

/// Runs the real program, in a folder that lasts for one test.
class ToofastProcess : public testing::Test {
 protected:
  ToofastProcess() {
    std::string name = std::filesystem::temp_directory_path() / "toofast-test-XXXXXX";
    folder_ = mkdtemp(name.data());
  }
  ~ToofastProcess() override { std::filesystem::remove_all(folder_); }

  const std::filesystem::path& folder() const { return folder_; }

  void write(const std::filesystem::path& name, const std::string& text) const {
    std::filesystem::create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name, std::ios::binary) << text;
  }

  std::string read(const std::filesystem::path& name) const {
    std::ostringstream text;
    text << std::ifstream(folder_ / name, std::ios::binary).rdbuf();
    return text.str();
  }

  /// `arguments` are split and unquoted as by a shell.
  pid_t start(const std::string& arguments) const {
    const std::filesystem::path program =
        std::filesystem::read_symlink("/proc/self/exe").replace_filename("toofast");
    const std::string line = "exec >.stdout 2>.stderr; exec \"$0\" " + arguments;
    const pid_t child = fork();
    if (child == 0) {
      std::filesystem::current_path(folder_);
      signal(SIGINT, SIG_DFL);  // a shell's background jobs inherit it ignored
      execl("/bin/sh", "sh", "-c", line.c_str(), program.c_str(), nullptr);
      _exit(127);
    }
    return child;
  }

  Finished finish(pid_t child) const {
    int status = 0;
    waitpid(child, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read(".stdout"),
            read(".stderr")};
  }

  Finished toofast(const std::string& arguments) const { return finish(start(arguments)); }

 private:
  std::filesystem::path folder_;
};

}  // namespace toofast
