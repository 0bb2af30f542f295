#include "cli/gate.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>
#include <sstream>

#include "analyzer/rules/compare_reports.hpp"
#include "cli/refusals.hpp"
#include "formats/report.hpp"

namespace toofast {
namespace {

/// "10%" or "0.1". A bare 10 is refused: as a share it would let anything pass.
double parse_threshold(const std::string& text) {
  const bool is_percent = text.ends_with('%');
  const char* end = text.data() + text.size() - (is_percent ? 1 : 0);
  double value = -1;
  if (std::from_chars(text.data(), end, value).ptr == end && value >= 0 && std::isfinite(value) &&
      (is_percent || value < 1)) {
    return is_percent ? value / 100 : value;
  }
  throw InputError("'{}' is neither a percentage, such as 10%, nor a share below 1", text);
}

std::vector<std::filesystem::path> reports_at(const std::filesystem::path& path) {
  std::error_code unreadable;
  if (!is_directory(path, unreadable)) return {path};
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path, unreadable)) {
    if (entry.path().extension() == ".json" && !entry.is_directory()) files.push_back(entry.path());
  }
  if (files.empty()) throw InputError("{} holds no .json report", path.string());
  std::ranges::sort(files);
  return files;
}

std::vector<Result> read_side(std::span<const std::filesystem::path> paths,
                              const OutputSettings& output) {
  std::vector<Result> results;
  for (const std::filesystem::path& path : paths) {
    for (const std::filesystem::path& file : reports_at(path)) {
      check_report_spares(output, file, "one of the reports to compare");
      const std::ifstream stream(file, std::ios::binary);
      if (!stream) throw InputError("cannot read {}: {}", file.string(), std::strerror(errno));
      std::ostringstream text;
      text << stream.rdbuf();
      std::ranges::move(read_json_report(text.str(), file.string()), std::back_inserter(results));
    }
  }
  return results;
}

}  // namespace

Changes compare_files_of(const Request& request) {
  const CompareSettings& settings = request.compare;
  std::span<const std::filesystem::path> base = request.paths;
  std::span<const std::filesystem::path> next = settings.next;
  if (next.empty() && !base.empty()) {
    next = base.subspan(1);
    base = base.first(1);
  }
  if (base.empty() || next.empty()) {
    throw InputError("'compare' needs BASE.json NEW.json, two folders, or BASE... --to NEW...");
  }
  GateOptions options{.timing = settings.timing};
  if (settings.threshold) {
    if (!settings.timing) throw InputError("--threshold has nothing to apply to; add --timing");
    options.threshold = settings.threshold->read(parse_threshold);
  }
  const std::vector<Result> before = read_side(base, request.output);
  return compare_reports(before, read_side(next, request.output), options);
}

}  // namespace toofast
