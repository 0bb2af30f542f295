#include <nlohmann/json.hpp>
#include <set>

#include "formats/manifest/keys.hpp"
#include "tests/manifest/fixture.hpp"

namespace toofast {
namespace {

TEST(ManifestSchema, HasTheKeysOfTheReader) {
  const auto schema =
      nlohmann::json::parse(std::ifstream(TOOFAST_SOURCE_DIR "/schemas/manifest.schema.json"));
  const std::map<Section, std::string> places{{Section::Top, ""},
                                              {Section::Benchmark, "/definitions/benchmark"},
                                              {Section::Step, "/definitions/step"},
                                              {Section::Output, "/definitions/output"},
                                              {Section::Allowance, "/definitions/allowance"},
                                              {Section::Baseline, "/definitions/baseline"}};
  for (const auto& [section, place] : places) {
    std::set<std::string> published;
    for (const auto& key : schema.at(nlohmann::json::json_pointer(place + "/properties")).items()) {
      published.insert(plain_key(key.key()));
    }
    std::set<std::string> known;
    for (const KeyNames& names : keys_of(section)) known.insert(names.begin(), names.end());
    EXPECT_EQ(published, known) << place;
  }
}

// No key takes a date, so one that accepts it is listed but never read.
TEST_F(ManifestTest, EveryKeyIsRead) {
  for (const auto& [section, header] :
       {std::pair(Section::Benchmark, "[[benchmark]]"), std::pair(Section::Step, "[[step]]")}) {
    for (const KeyNames& names : keys_of(section)) {
      const std::string text =
          fmt::format("source = '../k/a.cl'\n{}\n{} = 2001-01-01", header, names.back());
      EXPECT_THAT(refusal_of([&] { last(text); }),
                  testing::StartsWith("m/gate.toml:3: " + names.back() + ": expected"));
    }
  }
}

}  // namespace
}  // namespace toofast
