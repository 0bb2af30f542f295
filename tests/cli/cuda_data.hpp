#pragma once

#include <gmock/gmock.h>

#include "tests/cli/toofast_process.hpp"

namespace toofast {

/// Checks the kernel `k` of k.cu, in which `I` is a thread's index in the whole launch.
class CudaData : public ToofastProcess {
 protected:
  void write_kernels(const std::string& text) const {
    write("k.cu", "#define I (blockIdx.x * blockDim.x + threadIdx.x)\n" + text);
  }

  Finished check(const std::string& flags) const {
    return toofast("check k.cu --kernel k --grid 2 --block 32 --format json " + flags);
  }

  /// Each verdict with the rules that fired as errors, or the complaint about the input.
  static std::string outcome(const Finished& done) {
    if (done.status == 2) return done.err;
    std::string text;
    const nlohmann::json report = nlohmann::json::parse(done.out);
    for (const nlohmann::json& result : report.at("results")) {
      text += (text.empty() ? "" : ", ") + result.at("verdict").get<std::string>();
      for (const nlohmann::json& finding : result.at("findings")) {
        if (finding.at("severity") == "error") text += " " + finding.at("rule").get<std::string>();
      }
    }
    return text;
  }

  std::string judged(const std::string& flags = "") const { return outcome(check(flags)); }

  std::string judged_manifest(const std::string& text) const {
    write("m.toml", text);
    return outcome(toofast("check m.toml --format json"));
  }

  static std::string why_skipped(const Finished& done, const std::string& check) {
    const nlohmann::json result = done.result();
    for (const nlohmann::json& skipped : result.at("skipped")) {
      if (skipped.at("check") == check) return skipped.at("reason");
    }
    return "";
  }
};

}  // namespace toofast
