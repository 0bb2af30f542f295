#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "tests/cli/toofast_process.hpp"

// The gallery's CUDA kernels, against their OpenCL twins.
namespace toofast {
namespace {

constexpr const char* kGallery = TOOFAST_SOURCE_DIR "/kernels/pitfalls";

// In lower case.
constexpr auto kOpenClTerms = std::to_array<std::string_view>(
    {"opencl", "work-item", "work-group", "local memory", "local size", "get_global", "get_local",
     "clk_", "clfinish", "clenqueue", "--global", "--local", "vload", "vstore", "barrier(",
     ".cl:", ".cl\"", ".cl`", "native_"});

void expect_no_opencl(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  for (const std::string_view term : kOpenClTerms) {
    const size_t at = text.find(term);
    if (at != std::string::npos) ADD_FAILURE() << text.substr(at - std::min<size_t>(at, 80), 160);
  }
}

class CudaGallery : public ToofastProcess {
 protected:
  /// Copies the gallery with its manifests turned to one language, and with the kernels that no
  /// gate passes added to them.
  void copy_gallery(const std::string& extension) const {
    for (const auto& entry : std::filesystem::directory_iterator(kGallery)) {
      const std::filesystem::path name = entry.path().filename();
      std::string text = read(entry.path());
      if (name.extension() == ".toml") {
        text.replace(text.find(".cl\""), 3, "." + extension);
        const std::string guilty = "name = \"" + name.stem().string() + "/guilty\"\n";
        if (text.find(guilty) == std::string::npos) {
          text += "[[benchmark]]\n" + guilty + "kernel = \"guilty\"\n";
        }
      }
      write(extension / name, text);
    }
  }

  /// What must not depend on the language.
  nlohmann::json substance_of(const std::string& report) const {
    nlohmann::json results = nlohmann::json::parse(read(report)).at("results");
    for (nlohmann::json& result : results) {
      std::multiset<std::string> findings;
      for (const nlohmann::json& finding : result.at("findings")) {
        findings.insert(finding.at("severity").dump() + finding.at("rule").dump());
      }
      result = {result.at("name"), result.at("verdict"), result.at("error"),
                findings,          result.at("traffic"), result.at("compute")};
    }
    return results;
  }
};

TEST_F(CudaGallery, AgreesWithItsTwinsInItsOwnWords) {
  copy_gallery("cl");
  copy_gallery("cu");
  const Finished opencl = toofast("check cl -o cl.json");
  const Finished cuda =
      toofast("check cu -o cu.json -o cu.txt -o cu.html -o cu.md -o cu.sarif -o cu.xml -o cu.csv");
  ASSERT_EQ(opencl.status, 1) << opencl.err;
  ASSERT_EQ(cuda.status, 1) << cuda.err;

  const nlohmann::json twins = substance_of("cl.json");
  const nlohmann::json ports = substance_of("cu.json");
  ASSERT_EQ(ports.size(), twins.size());
  for (size_t i = 0; i < ports.size(); i++) EXPECT_EQ(ports[i], twins[i]);

  for (const std::string extension : {"json", "txt", "html", "md", "sarif", "xml", "csv"}) {
    SCOPED_TRACE(extension);
    const std::string report = read("cu." + extension);
    EXPECT_THAT(report, testing::HasSubstr("uniform-load/guilty"));
    expect_no_opencl(report);
  }
}

TEST_F(CudaGallery, RefusalsOfALaunchUseItsWords) {
  write("k.cu", "__global__ void k(int* out) { out[threadIdx.x] = 1; }");
  write("k.toml", "[[benchmark]]\nsource = \"k.cu\"\nkernel = \"k\"\n");
  for (const std::string flags : {"k.cu", "k.toml", "k.cu --grid 4", "k.cu --grid 1 --block 64Ki",
                                  "k.cu --grid 1Gi --block 1024"}) {
    const Finished finished = toofast("check " + flags);
    EXPECT_EQ(finished.status, 2) << flags;
    expect_no_opencl(finished.out + finished.err);
  }
}

TEST_F(CudaGallery, ExplainRunsTheTwin) {
  for (const std::string rule : {"data-race", "regression"}) {
    const Finished finished = toofast("explain " + rule + " --run --cuda");
    EXPECT_THAT(finished.out, testing::HasSubstr("error[" + rule + "]")) << finished.err;
    EXPECT_THAT(finished.out, testing::HasSubstr(rule + ".cu:"));
    expect_no_opencl(finished.out);
  }
}

TEST_F(CudaGallery, PagesQuoteTheTwin) {
  for (const auto& entry : std::filesystem::directory_iterator(kGallery)) {
    if (entry.path().extension() != ".cu") continue;
    const std::string page = toofast("explain --cuda " + entry.path().stem().string()).out;
    EXPECT_THAT(page, testing::HasSubstr("__global__ void"));
    for (const char* term :
         {"kernel void", "get_global", "work-item", "work-group", "ocal memory"}) {
      EXPECT_THAT(page, testing::Not(testing::HasSubstr(term)));
    }
  }
}

}  // namespace
}  // namespace toofast
