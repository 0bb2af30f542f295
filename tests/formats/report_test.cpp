#include "tests/formats/sample.hpp"

namespace toofast {
namespace {

TEST(ReportFormat, IsChosenByNameOrExtensionInAnyCase) {
  EXPECT_EQ(format_named("JSON"), Format::Json);
  EXPECT_EQ(format_for("out/Report.Json"), Format::Json);
  EXPECT_EQ(format_for("/dev/stdout"), Format::Text);
  EXPECT_EQ(complaint_of([] { format_named("yaml"); }),
            "'yaml' is not a report format; the formats are text, json, csv, sarif, junit, "
            "markdown, html");
  EXPECT_EQ(complaint_of([] { format_for("r.yaml"); }),
            "r.yaml: the extension names no report format; give --format, or use one of .txt, "
            ".json, .csv, .sarif, .xml, .md, .html");
}

using WriteFile = InFolder;

TEST_F(WriteFile, ReplacesTheFileBehindALinkAndLeavesNoDraft) {
  write_file("report", "an old and longer text");
  std::filesystem::create_symlink("report", "link");
  write_file("link", "new");
  EXPECT_EQ(read("report"), "new");
  EXPECT_TRUE(std::filesystem::is_symlink("link"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator("."), {}), 2);
}

TEST_F(WriteFile, AddsToStandardOutputEvenWhereThatIsAFile) {
  testing::internal::CaptureStdout();
  write_file("/dev/stdout", "one ");
  write_file("/dev/stdout", "two");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "one two");
}

TEST_F(WriteFile, NamesTheCauseOfAFailure) {
  EXPECT_EQ(complaint_of([] { write_file("no/report", "x"); }),
            "no/report: cannot be written: No such file or directory");
  EXPECT_EQ(complaint_of([] { write_file(".", "x"); }), ".: cannot be written: Is a directory");
}

}  // namespace
}  // namespace toofast
