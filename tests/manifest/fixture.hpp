#pragma once

#include <gmock/gmock.h>

#include "formats/manifest/manifest.hpp"
#include "tests/model/refusal.hpp"
#include "tests/runner/scratch.hpp"

namespace toofast {

using testing::ElementsAre;

/// Works in a folder that has k/a.cl, k/b.cl and k/right.npy, and reads m/gate.toml there.
class ManifestTest : public ScratchTest {
 protected:
  ManifestTest() {
    for (const char* file : {"k/a.cl", "k/b.cl", "k/right.npy"}) write(file, "");
    std::filesystem::current_path(folder_);
  }
  ~ManifestTest() override { std::filesystem::current_path(before_); }

  std::vector<ManifestEntry> entries(const std::string& text) const {
    write("m/gate.toml", text);
    return read_manifest("m/gate.toml");
  }

  /// The last benchmark, or its error thrown.
  Benchmark last(const std::string& text) const {
    const ManifestEntry entry = entries(text).back();
    if (!entry.benchmark) throw InputError("{}", entry.error);
    return *entry.benchmark;
  }

  static std::vector<std::string> spelt(const std::vector<Binding>& bindings) {
    std::vector<std::string> texts;
    texts.reserve(bindings.size());
    for (const auto& [name, value] : bindings) texts.push_back(name + "=" + value.text);
    return texts;
  }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
};

}  // namespace toofast
