#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "formats/compared.hpp"
#include "formats/diagnostic.hpp"
#include "formats/names.hpp"
#include "formats/pen.hpp"
#include "formats/writers.hpp"
#include "model/quantity.hpp"

namespace toofast {
namespace {

constexpr int kBarColumns = 32;

Ink ink_of(Verdict verdict) {
  if (verdict == Verdict::Plausible) return Ink::Green;
  return verdict == Verdict::Unknown ? Ink::Yellow : Ink::Red;
}

std::string shouted(Verdict verdict) {
  std::string word(spell(verdict));
  for (char& letter : word) letter = static_cast<char>(std::toupper(letter));
  return word;
}

/// Marks a figure that rests on a sample of the work-groups.
std::string marked(const Result& result, const std::string& figure) {
  return result.sampled_share < 1 ? "~" + figure : figure;
}

/// `share` of the full width, in eighths of a column. Only zero has no bar.
std::string bar(double share) {
  static constexpr std::array kEighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  if (!(share > 0)) return "";
  const long eighths = std::max(std::lround(std::min(share, 1.0) * kBarColumns * 8), 1L);
  std::string text;
  for (long i = 0; i < eighths / 8; i++) text += "█";
  return text + kEighths[eighths % 8];
}

std::string describe_limit(const Limit& limit) {
  static constexpr std::array kOrigins{"as given", "from the catalogue", "from the driver",
                                       "from the machine's topology", "measured, not rated"};
  const char* origin = kOrigins.at(static_cast<size_t>(limit.origin));
  std::string text = limit.what.empty() ? origin : limit.what;
  if (limit.origin == Origin::Measured && text.find("measured") == std::string::npos) {
    text += fmt::format(" ({})", origin);
  }
  return limit.confirmed ? text : text + " (unconfirmed)";
}

struct RateRow {
  const char* name;
  double rate;
  std::string figure;
  std::string detail;
  Ink ink;
};

std::vector<RateRow> rate_rows(const Result& result) {
  const Claim& claim = result.claim;
  std::vector<RateRow> rows;
  if (const auto rate = claim.bytes_per_second) {
    const std::string detail =
        claim.bytes && claim.seconds
            ? fmt::format("{} in {}", format_bytes(*claim.bytes), format_seconds(*claim.seconds))
            : "";
    rows.push_back({"claimed", *rate, format_bandwidth(*rate), detail, ink_of(result.verdict)});
  }
  const bool has_actual = result.traffic && claim.seconds;
  if (const auto& limit = result.bandwidth_limit; limit && (has_actual || !rows.empty())) {
    rows.push_back({"limit", limit->value, format_bandwidth(limit->value), describe_limit(*limit),
                    Ink::Plain});
  }
  if (has_actual) {
    const double rate = result.traffic->distinct / *claim.seconds;
    std::string detail = marked(result, format_bytes(result.traffic->distinct)) + " distinct";
    if (!claim.bytes_per_second) detail += " in " + format_seconds(*claim.seconds);
    rows.push_back({"actual", rate, marked(result, format_bandwidth(rate)), detail, Ink::Cyan});
  }
  return rows;
}

void write_rates(const Result& result, Pen& pen) {
  const std::vector<RateRow> rows = rate_rows(result);
  if (rows.empty()) return;
  double highest = 0;
  size_t widest = 0;
  for (const RateRow& row : rows) {
    highest = std::max(highest, row.rate);
    widest = std::max(widest, row.figure.size());
  }
  pen.end_line();
  for (const RateRow& row : rows) {
    const std::string blocks = bar(row.rate / highest);
    pen.write(fmt::format("  {:<10}{:>{}}  ", row.name, row.figure, widest)).write(blocks, row.ink);
    pen.spaces(kBarColumns - columns_of(blocks) + 2).write(row.detail).end_line();
  }
}

using TableRow = std::vector<std::string>;

/// The first row is the heading. The first two columns are names, the others numbers.
void write_table(const std::vector<TableRow>& rows, Pen& pen) {
  std::vector<size_t> widths(rows.front().size());
  for (const TableRow& row : rows) {
    for (size_t i = 0; i < row.size(); i++) widths[i] = std::max(widths[i], columns_of(row[i]));
  }
  for (const TableRow& row : rows) {
    for (size_t i = 0; i < row.size(); i++) {
      const size_t padding = widths[i] - columns_of(row[i]);
      const bool is_number = i >= 2;
      pen.spaces(2 + (is_number ? padding : 0));
      pen.write(row[i], &row == &rows.front() ? Ink::Bold : Ink::Plain);
      pen.spaces(is_number ? 0 : padding);
    }
    pen.end_line();
  }
}

void write_counts(const Result& result, Pen& pen) {
  if (!result.traffic) return;
  const auto bytes = [&](uint64_t count) { return marked(result, format_bytes(count)); };
  const auto row = [&](const std::string& name, const std::string& type, const std::string& claimed,
                       const Traffic& traffic) {
    return TableRow{name,
                    type,
                    claimed,
                    bytes(traffic.requested),
                    bytes(traffic.executed),
                    bytes(traffic.distinct),
                    marked(result, format_capacity(traffic.working_set))};
  };
  std::vector<TableRow> rows{
      {"buffer", "type", "claimed", "requested", "executed", "distinct", "working set"}};
  for (const BufferResult& buffer : result.buffers) {
    rows.push_back(
        row(buffer.name, fmt::format("{}[{}]", buffer.type, buffer.count), "", buffer.traffic));
  }
  const auto& claimed = result.claim.bytes;
  rows.push_back(row("total", "", claimed ? format_bytes(*claimed) : "none", *result.traffic));
  pen.end_line();
  write_table(rows, pen);
}

void write_remarks(const Result& result, Pen& pen) {
  std::vector<std::string> remarks;
  if (result.sampled_share < 1) {
    remarks.push_back(fmt::format("~ marks an estimate, from {:.3g}% of the work-groups",
                                  result.sampled_share * 100));
  }
  if (result.timing && !result.timing->samples.empty()) {
    const auto [fastest, slowest] = std::ranges::minmax(result.timing->samples);
    remarks.push_back(fmt::format(
        "{} is the median of {} launches, from {} to {}", format_seconds(result.timing->median),
        result.timing->samples.size(), format_seconds(fastest), format_seconds(slowest)));
  }
  if (!result.limits.remark.empty()) remarks.push_back(result.limits.remark);
  if (!remarks.empty()) pen.end_line();
  for (const std::string& remark : remarks) pen.spaces(2).write(remark).end_line();
}

/// Either the gaps that made the verdict `unknown`, or the others.
void write_skipped(const Result& result, bool decisive, Pen& pen) {
  const auto is_listed = [&](const Skipped& skipped) {
    return decisive == (skipped.needed && result.verdict == Verdict::Unknown);
  };
  if (std::ranges::none_of(result.skipped, is_listed)) return;
  pen.end_line();
  pen.write(decisive ? "cannot tell:" : "not checked:", decisive ? Ink::Yellow : Ink::Bold);
  pen.end_line();
  for (const Skipped& skipped : result.skipped) {
    if (!is_listed(skipped)) continue;
    pen.write(fmt::format("  {}: {}", skipped.check, skipped.reason)).end_line();
  }
}

void write_result(const Result& result, Pen& pen) {
  const std::string& device = result.limits.device;
  pen.write(result.name + (device.empty() ? "" : " on " + device) + ": ", Ink::Bold);
  pen.write(shouted(result.verdict), ink_of(result.verdict)).end_line();
  write_rates(result, pen);
  for (const Finding& finding : result.findings) {
    pen.end_line();
    write_diagnostic(finding, pen);
  }
  write_counts(result, pen);
  write_remarks(result, pen);
  write_compared(result.outputs, pen);
  write_skipped(result, true, pen);
  write_skipped(result, false, pen);
}

void write_summary(std::span<const Result> results, Pen& pen) {
  std::vector<std::string> tally;
  const auto verdicts = spellings(Verdict{});
  for (size_t i = 0; i < verdicts.size(); i++) {
    const auto count = std::ranges::count(results, static_cast<Verdict>(i), &Result::verdict);
    if (count > 0) tally.push_back(fmt::format("{} {}", count, verdicts[i]));
  }
  pen.write(fmt::format("{} results: {}", results.size(), fmt::join(tally, ", ")), Ink::Bold);
  pen.end_line();
  for (const Result& result : results) {
    pen.write(fmt::format("  {:<12}", shouted(result.verdict)), ink_of(result.verdict));
    pen.write(result.name).end_line();
  }
}

}  // namespace

std::string text_report(std::span<const Result> results, bool colour) {
  Pen pen(colour);
  for (const Result& result : results) {
    write_result(result, pen);
    if (results.size() > 1) pen.end_line();
  }
  if (results.size() > 1) write_summary(results, pen);
  return pen.text();
}

}  // namespace toofast
