#include <gmock/gmock.h>

#include <thread>

#include "tests/cli/toofast_process.hpp"

namespace toofast {
namespace {

class Baselines : public ToofastProcess {
 protected:
  void write_manifest(const std::string& rest) const {
    write("m/k.cl", "kernel void k(global int* x) { x[get_global_id(0)] = get_global_id(0); }\n");
    write("m/m.toml", "source = 'k.cl'\nglobal = 'n'\nparams = { n = 64, word = 'ms' }\n" + rest);
  }

  void write_script(const std::string& name, const std::string& text) const {
    write("m/" + name, "#!/bin/sh\n" + text + "\n");
    permissions(folder() / "m" / name, std::filesystem::perms::owner_all);
  }

  template <typename Condition>
  static bool soon(Condition holds) {
    for (int tries = 0; tries < 6000 && !holds(); ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return holds();
  }
};

TEST_F(Baselines, GiveATimeOrACauseAndNoVerdict) {
  write_script(
      "date",
      R"sh(printf '%s|' "$@" >words; echo "$TOOFAST_DEVICE" >device; echo start; printf ' %s\r\n\n' "$1")sh");
  write_script("fails", "echo 1ms; echo 'wrong sum' >&2; exit 3");
  write_manifest(R"(timeout = '1s'
baselines = [{ name = 'core', command = ['date', '{n / 2}{word}', '{{n}} $HOME; *', 7] },
             { command = ['fails'] }, { command = ['./echo'] }, { command = ['echo', '31.6'] },
             { command = ['yes'] }])");
  const Finished finished = toofast("run m --format json");
  EXPECT_EQ(finished.status, 0);
  const nlohmann::json baselines = finished.result().at("baselines");
  EXPECT_EQ(baselines.at(0).at("name"), "core");
  EXPECT_DOUBLE_EQ(baselines.at(0).at("seconds"), 0.032);
  EXPECT_EQ(read("m/words"), "32ms|{n} $HOME; *|7|");
  EXPECT_NE(read("m/device"), "\n");
  EXPECT_EQ(baselines.at(1).at("missing"), "fails exited with status 3: wrong sum");
  EXPECT_EQ(baselines.at(2).at("missing"), "there is no executable './echo'");
  EXPECT_EQ(baselines.at(3).at("missing"),
            "the last line of echo is '31.6', and not a time such as 31.6ms");
  EXPECT_EQ(baselines.at(4).at("missing"), "yes did not end within 1 s");
}

TEST_F(Baselines, AreNotStartedByCheck) {
  write_manifest("baselines = [{ command = ['touch', 'started'] }]");
  EXPECT_EQ(toofast("check m").status, 0);
  EXPECT_FALSE(exists(folder() / "m/started"));
}

TEST_F(Baselines, EndWithUsAndSoDoTheirChildren) {
  write_script("slow", "sleep 100 & echo $! >pid; wait");
  write_manifest("baselines = [{ command = ['slow'] }]");
  const pid_t running = start("run m");
  EXPECT_TRUE(soon([&] { return read("m/pid").ends_with('\n'); }));
  kill(running, SIGKILL);
  finish(running);
  // Unlike its folder, this link is gone once a process is a zombie.
  const std::string link = "/proc/" + std::to_string(std::stoi(read("m/pid"))) + "/exe";
  EXPECT_TRUE(soon([&] { return access(link.c_str(), F_OK) != 0; }));
}

TEST_F(Baselines, ACommandIsAListOfWords) {
  write_manifest("baselines = [{ command = 'echo 1ms' }]");
  EXPECT_EQ(toofast("check m/m.toml").err,
            "toofast: error: m/m.toml:4: command: expected a list such as "
            "[\"host-pi\", \"{n}\"], but this is a string\n");
}

}  // namespace
}  // namespace toofast
