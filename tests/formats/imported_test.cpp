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

TEST(ImportedRows, BringNoControlCharacterOrBrokenUtf8IntoAReport) {
  std::vector<Result> rows = imported_rows();
  rows[0].name = "a\x1b[2Jb\xff";
  for (const std::string extension : {"txt", "json", "csv", "sarif", "xml", "md", "html"}) {
    const std::string report = render_report(rows, format_for("report." + extension));
    EXPECT_EQ(report.find_first_of("\x1b\xff"), std::string::npos) << extension;
  }
}

}  // namespace
}  // namespace toofast
