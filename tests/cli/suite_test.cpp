#include <gmock/gmock.h>

#include "tests/cli/toofast_process.hpp"

namespace toofast {
namespace {

class SuiteCommand : public ToofastProcess {
 protected:
  SuiteCommand() {
    write("k.cl",
          "kernel void copy(global const float* in, global float* out) {\n"
          "  float sum = 0;\n"
          "  for (int i = 0; i < READS; ++i) sum += in[get_global_id(0) + 64 * i];\n"
          "  out[get_global_id(0)] = sum;\n}\n");
    const std::string defaults = "source = '../k.cl'\nglobal = 64\ndefines = { READS = 1 }\n";
    write("all/a.toml", defaults + "[[benchmark]]\nname = 'one'\n[[benchmark]]\nname = 'two'\n");
    write("all/b.toml", defaults + "[[benchmark]]\nname = 'two'\n");
  }

  static std::vector<std::string> names_in(const Finished& finished) {
    const nlohmann::json report = nlohmann::json::parse(finished.out);
    std::vector<std::string> names;
    for (const nlohmann::json& result : report.at("results")) names.push_back(result.at("name"));
    return names;
  }
};

TEST_F(SuiteCommand, RefusesAHeaderThatStartsWithNoKey) {
  write("bad.toml", "[=]\n");
  const Finished finished = toofast("check bad.toml");
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, testing::HasSubstr("bad.toml:1: this is not valid TOML"));
}

TEST_F(SuiteCommand, RunsAFolderWithoutTheCudaThatTheDeviceCannotRun) {
  write("k.cu", "__global__ void fill(float* out) { out[threadIdx.x] = 1; }\n");
  write("all/c.toml", "name = 'cuda'\nsource = '../k.cu'\ngrid = 1\nblock = 32\n");
  const std::string flags = " --device cpu --filter cuda --format json";
  const Finished mixed = toofast("run all --filter one" + flags);
  EXPECT_EQ(mixed.status, 0);
  EXPECT_THAT(names_in(mixed), testing::ElementsAre("one"));
  // The cause that follows depends on the machine.
  EXPECT_THAT(mixed.err,
              testing::StartsWith("toofast: warning: these CUDA benchmarks are left out: cuda\n"));
  EXPECT_EQ(toofast("run all all/c.toml --filter one" + flags).status, 2);
  EXPECT_EQ(toofast("run all" + flags).status, 2);
}

TEST_F(SuiteCommand, RunWarnsOfLimitsThatMayBeAnotherDevices) {
  write("k.cl", "kernel void fill(global int* out) { out[get_global_id(0)] = 1; }\n");
  const std::string limited = "source = 'k.cl'\nglobal = 64\npeak = '1TB/s'\n";
  write("own.toml", limited);
  write("reported.toml", limited + "time = '1ms'\n");
  EXPECT_EQ(toofast("run own.toml --device cpu").err, "");
  EXPECT_EQ(toofast("run reported.toml --device cpu").err,
            "toofast: warning: reported.toml reports a speed and names no device, so 'run' takes "
            "its limits for this machine's\n  if they are another device's, use 'toofast check'\n");
}

TEST_F(SuiteCommand, FiltersAndShardsUnderStableNames) {
  using testing::ElementsAre;
  EXPECT_THAT(names_in(toofast("check all --shard 1/2 --format json")),
              ElementsAre("one", "b.toml:two"));
  EXPECT_THAT(names_in(toofast("check all --filter 'a.*' --format json")),
              ElementsAre("a.toml:two"));
  const Finished empty = toofast("check all --shard 4/4 --format json");
  EXPECT_EQ(empty.status, 0);
  EXPECT_THAT(names_in(empty), ElementsAre());
  EXPECT_EQ(toofast("check all --filter on").err,
            "toofast: error: --filter: no benchmark matches 'on'; did you mean 'one'?\n");
  EXPECT_EQ(toofast("check all --shard 0/2").err,
            "toofast: error: --shard: '0/2' is not of the form I/N, with I from 1 to N\n");
  EXPECT_EQ(toofast("check all --global 8").err,
            "toofast: error: --global describes one benchmark, so it belongs in the manifest\n");
}

TEST_F(SuiteCommand, GoesOnPastABrokenBenchmark) {
  write("all/0.toml", "[[benchmark]]\nsource = '../k.cl'\nname = 'undefined'\nglobal = 64\n");
  const Finished finished = toofast("check all --format json");
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, testing::StartsWith("toofast: error: all/0.toml:1: "));
  EXPECT_EQ(finished.result()["verdict"], "unknown");
  EXPECT_THAT(finished.result()["error"].get<std::string>(), testing::HasSubstr("READS"));
  EXPECT_EQ(names_in(finished).size(), 4U);
}

TEST_F(SuiteCommand, ComparesShardsTogether) {
  std::filesystem::create_directory(folder() / "new");
  toofast("check all -o base.json");
  toofast("check all --shard 1/2 -o new/1.json");
  toofast("check all --shard 2/2 -o new/2.json");
  EXPECT_EQ(toofast("compare base.json new").status, 0);
  EXPECT_EQ(toofast("compare new/1.json new/2.json --to base.json").status, 0);
  EXPECT_EQ(toofast("compare base.json new/1.json").status, 1);
  toofast("check all --shard 2/2 -D READS=2 -o new/2.json");
  EXPECT_EQ(toofast("compare base.json new/1.json new/2.json -o gate.md").status, 1);
  EXPECT_THAT(read("gate.md"), testing::HasSubstr("regression"));
}

TEST_F(SuiteCommand, InitWritesAManifestThatRunsAndKeepsAnOldOne) {
  EXPECT_EQ(toofast("init k.cl -D READS=1 -o all/a.toml").err,
            "toofast: error: -o: all/a.toml exists; --force replaces it\n");
  EXPECT_EQ(toofast("init k.cl -D READS=1 -o all/a.toml --force").status, 0);
  const Finished finished = toofast("check all/a.toml --format json");
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(names_in(finished), testing::ElementsAre("copy"));
}

}  // namespace
}  // namespace toofast
