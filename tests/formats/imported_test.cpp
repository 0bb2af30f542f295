#include <gtest/gtest.h>

#include "tests/formats/sample.hpp"

namespace toofast {
namespace {

std::vector<Result> imported_rows() {
  Result copy{.name = "Copy",
              .verdict = Verdict::Plausible,
              .claim = {.bytes_per_second = 80e9},
              .limits = {.device = "Card"},
              .bandwidth_limit = Limit{.value = 100e9, .what = "GDDR6"},
              .imported = ImportOrigin{"out.txt", "STREAM", "Card"}};
  Result add = copy;
  add.name = "Add";
  add.verdict = Verdict::Impossible;
  add.claim.bytes_per_second = 200e9;
  add.findings = {{.rule = "impossible-bandwidth", .severity = Severity::Error, .message = "fast"}};
  add.not_judged = {{"map", "it copies nothing", 7}, {"unmap", "it copies nothing"}};
  return {copy, add};
}

TEST(ImportedRows, AreOneTable) {
  expect_pinned("pinned/imported.txt", render_report(imported_rows(), Format::Text));
}

TEST(ImportedRows, ThatWereNotJudgedAreInEveryFormat) {
  for (const std::string extension : {"md", "sarif", "xml", "csv"}) {
    const std::string name = "pinned/imported." + extension;
    const std::string report = render_report(imported_rows(), format_for(name));
    EXPECT_THAT(report, testing::HasSubstr("unmap"));
    expect_pinned(name, report);
  }
}

TEST(ImportedRows, SurviveJson) {
  const std::string json = render_report(imported_rows(), Format::Json);
  expect_pinned("pinned/imported.json", json);
  EXPECT_EQ(render_report(read_json_report(json, "report"), Format::Json), json);
}

}  // namespace
}  // namespace toofast
