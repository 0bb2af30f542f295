#include "tests/formats/sample.hpp"

namespace toofast {
namespace {

TEST(Compared, IsPinnedAndSurvivesJson) {
  const Subject subject{.buffer = "out", .oracle_name = "twice"};
  const Subject reseeded{.buffer = "out", .oracle_name = "twice", .inputs = "seed 1"};
  const Result result{.name = "k",
                      .verdict = Verdict::Plausible,
                      .outputs = {{subject, 1000, 0, Tolerance{1e-6, 4e-6}, 2.4e-7},
                                  {{"bins", Producer::Device, Oracle::File, "bins.npy"}, 16},
                                  {reseeded, 1000, 0, Tolerance{1e-3, 4e-6}}}};
  const std::string json = render(result, Format::Json);
  const Result back = read_json_report(json, "report").at(0);
  EXPECT_EQ(render(back, Format::Json), json);
  EXPECT_EQ(render(back, Format::Text), R"(k: PLAUSIBLE

compared:
  out against twice, in the tracer
    1,000 of 1,000 agree within 1e-06 + 4e-06 * |expected| (derived); largest error 2.4e-07
    repeated on other inputs: 1 passed
  bins against bins.npy, on the device
    16 of 16 agree exactly
)");
}

}  // namespace
}  // namespace toofast
