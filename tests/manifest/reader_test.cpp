#include <rapidcheck.h>

#include "tests/manifest/fixture.hpp"

namespace toofast {
namespace {

TEST_F(ManifestTest, LaysABenchmarkOverTheDefaultsInTheFilesOrder) {
  const Benchmark benchmark = last(R"(source = "../k/a.cl"
global = 64
params = { z = 1, rows = 2, a = "z * 2" }
defines = { T = "float", FAST = true, TILE = 8 }
allow = "launch-bound"
[[benchmark]]
params = { unseen = 1 }
[[benchmark]]
grid = ["z", 2]
params = { z = 3 }
sweep = { rows = [1, "2..4"] }
defines = { FAST = false, TILE = 16, SCALE = 2.0 }
allow = [{ rule = "data-race", line = 7, reason = "benign" }]
)");
  EXPECT_EQ(benchmark.origin, "m/gate.toml:8");
  EXPECT_EQ(benchmark.source->file, "k/a.cl");
  EXPECT_FALSE(benchmark.launch.global);
  EXPECT_EQ(benchmark.launch.grid->text, "z,2");
  EXPECT_THAT(spelt(benchmark.parameters), ElementsAre("z=3", "a=z * 2"));
  EXPECT_EQ(benchmark.parameters[0].value.origin, "m/gate.toml:10: params.z");
  EXPECT_THAT(spelt(benchmark.sweeps), ElementsAre("rows=1,2..4"));
  EXPECT_THAT(benchmark.source->defines, ElementsAre("T=float", "TILE=16", "SCALE=2.0"));
  ASSERT_EQ(benchmark.allowances.size(), 2);
  EXPECT_EQ(benchmark.allowances[1].rule.text, "data-race:7");
  EXPECT_EQ(benchmark.allowances[1].reason, "benign");
}

TEST_F(ManifestTest, TakesPathsFromTheManifestsFolder) {
  const Benchmark benchmark = last(R"(source = "../k/a.cl"
includes = "../k"
build-options = "-cl-mad-enable -I ."
buffers = { x = "../k/right.npy", y = "n/2:0.0..1.0" }
expect = { y = "../k/right.npy" }
save = { y = "new.npy" }
reference = "../k/b.cl:space::plain"
)");
  EXPECT_THAT(benchmark.source->include_dirs, ElementsAre("k", "m/"));
  EXPECT_EQ(benchmark.source->build_options, "-cl-mad-enable");
  EXPECT_THAT(spelt(benchmark.buffers), ElementsAre("x=k/right.npy", "y=n/2:0.0..1.0"));
  EXPECT_THAT(spelt(benchmark.validation.expected), ElementsAre("y=k/right.npy"));
  EXPECT_THAT(spelt(benchmark.validation.saved), ElementsAre("y=m/new.npy"));
  EXPECT_EQ(benchmark.validation.reference->text, "k/b.cl:space::plain");
}

TEST_F(ManifestTest, LeavesALinkedFolderByItsRealParent) {
  write("m/gate.toml", R"(source = "../k/a.cl")");
  std::filesystem::create_directory("far");
  std::filesystem::create_directory_symlink("../m", "far/link");
  EXPECT_EQ(read_manifest("far/link/gate.toml")[0].benchmark->source->file, "far/link/../k/a.cl");
}

TEST_F(ManifestTest, StepsInheritFromTheirGroupAndBenchmark) {
  const Benchmark benchmark = last(R"(source = "../k/a.cl"
global = "n"
local = 64
outputs = ["count", { buffer = "kept", length = "count[0]", order = "any" }]
reference = { source = "../k/b.cl", global = 1, args = { out = "kept" } }
[[step]]
for = { k = "1..4", j = "k..0" }
args = { j = "j" }
swap = [["a", "b"], ["c", "d"]]
[[step.step]]
kernel = "up"
[[step.step]]
kernel = "down"
global = "n / 2"
defines = ["DOWN"]
repeat = 3
)");
  const StepSettings& group = benchmark.steps.at(0);
  EXPECT_THAT(spelt(group.loops), ElementsAre("k=1..4", "j=k..0"));
  EXPECT_EQ(group.swaps.at(1).second.text, "d");
  const StepSettings& up = group.steps.at(0);
  const StepSettings& down = group.steps.at(1);
  EXPECT_EQ(up.origin, "m/gate.toml:10: step");
  EXPECT_EQ(up.launch.global->text, "n");
  EXPECT_THAT(spelt(up.launch.arguments), ElementsAre("j=j"));
  EXPECT_FALSE(up.source);
  EXPECT_EQ(down.launch.global->text, "n / 2");
  EXPECT_EQ(down.launch.local->text, "64");
  EXPECT_EQ(down.repeat->text, "3");
  EXPECT_EQ(down.source, (Source{"k/a.cl", {"DOWN"}}));

  const StepSettings& reference = benchmark.validation.reference_steps.at(0);
  EXPECT_EQ(reference.source->file, "k/b.cl");
  EXPECT_FALSE(reference.launch.local);
  const std::vector<OutputSetting>& outputs = benchmark.validation.outputs;
  EXPECT_FALSE(outputs.at(0).any_order);
  EXPECT_TRUE(outputs.at(1).any_order);
  EXPECT_EQ(outputs.at(1).length->text, "count[0]");
}

TEST_F(ManifestTest, ReadsAFileAsWindowsSavesAndPeopleTypeIt) {
  const Benchmark benchmark =
      last("\xEF\xBB\xBF[[Benchmark]]\r\n\r\nFlop_Rate = '2TFLOP/s'\r\nPARAMS = { N = 1, n = 2 }");
  EXPECT_EQ(benchmark.claim.flop_rate->text, "2TFLOP/s");
  EXPECT_THAT(spelt(benchmark.parameters), ElementsAre("N=1", "n=2"));
}

TEST_F(ManifestTest, NumbersKeepEveryDigit) {
  EXPECT_TRUE(rc::check([&](int64_t whole, double real) {
    const Benchmark benchmark = last(fmt::format("seed = {}\ntime = {:.17e}", whole, real));
    RC_ASSERT(benchmark.seed->text == std::to_string(whole));
    RC_ASSERT(std::stod(benchmark.claim.time->text) == real);
  }));
}

TEST_F(ManifestTest, ADamagedFileIsReadOrRefusedByName) {
  const std::string sound =
      "source='../k/a.cl'\n[[benchmark]]\nsweep={n=[1,2.5]}\n[[benchmark.step]]\nswap=['a','b']\n";
  EXPECT_TRUE(rc::check([&] {
    std::string text = sound;
    text[*rc::gen::inRange<size_t>(0, text.size())] = *rc::gen::elementOf(sound + "\"#\\ ");
    const std::string refusal = refusal_of([&] { last(text); });
    RC_ASSERT(refusal == "(it was accepted)" || refusal.starts_with("m/gate.toml"));
  }));
}

TEST_F(ManifestTest, FindsOursAndOnlyOursInOrder) {
  write("z.TOML", "Source = 'k/a.cl'");
  write("m/broken.toml", "[[ benchmark ]] # first\nglobal = ");
  write("m/misspelt.toml", "[[benchmrak]]\nsource = '../k/a.cl'");
  write(".cache/old.toml", "[[benchmark]]");
  write("Cargo.toml", "[package]\nname = 'x'\n[[bench]]\n[source.vendor]");
  write("pyproject.toml", "[tool.coverage.run]\nsource = ['pkg']");
  EXPECT_THAT(find_manifests("."), ElementsAre("./m/broken.toml", "./m/misspelt.toml", "./z.TOML"));
}

}  // namespace
}  // namespace toofast
