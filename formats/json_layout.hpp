#pragma once

#include <optional>

#include "model/result.hpp"

// The JSON form of a result, stated once for the writer and the reader, so that neither can lose
// a field. An `Io` offers:
//
//   io(key, value)                   a field
//   io.member(key, optional, &T::m)  a field of an optional struct; null where that is empty
//   io.derived(key, value)           a convenience for readers of the file; not read back
//   io.section(key, body)            an object that holds the fields of `body(inner)`
namespace toofast {

void layout(auto& io, Traffic& traffic) {
  io("requested_bytes", traffic.requested);
  io("executed_bytes", traffic.executed);
  io("distinct_bytes", traffic.distinct);
  io("working_set_bytes", traffic.working_set);
}

void layout(auto& io, Claim& claim) {
  io("bytes", claim.bytes);
  io("seconds", claim.seconds);
  io("bytes_per_second", claim.bytes_per_second);
  io("working_set_bytes", claim.working_set_bytes);
  io("measures", claim.measures);
}

void layout(auto& io, Limit& limit) {
  io("value", limit.value);
  io("origin", limit.origin);
  io("what", limit.what);
  io("confirmed", limit.confirmed);
}

void layout(auto& io, Known<Limit>& known) {
  std::optional<Limit> limit = known ? std::optional(*known) : std::nullopt;
  std::optional<std::string> missing = known ? std::nullopt : std::optional(known.reason());
  io.member("value", limit, &Limit::value);
  io.member("origin", limit, &Limit::origin);
  io.member("what", limit, &Limit::what);
  io.member("confirmed", limit, &Limit::confirmed);
  io("missing", missing);
  known = limit ? Known<Limit>(*limit) : Missing{missing.value_or("")};
}

void layout(auto& io, Limits& limits) {
  io("device", limits.device);
  io("remark", limits.remark);
  io("is_cpu", limits.is_cpu);
  io("bytes_per_second", limits.bytes_per_second);
  io("cache_bytes", limits.cache_bytes);
  io("fp32_per_second", limits.fp32_per_second);
}

void layout(auto& io, Location& where) {
  const auto null_if_unknown = [&](const char* key, auto& value) {
    const std::decay_t<decltype(value)> unknown{};
    auto known = value == unknown ? std::nullopt : std::optional(value);
    io(key, known);
    value = known.value_or(unknown);
  };
  null_if_unknown("file", where.file);
  null_if_unknown("line", where.line);
  null_if_unknown("column", where.column);
}

void layout(auto& io, Label& label) {
  layout(io, label.where);
  io("text", label.text);
}

void layout(auto& io, Finding& finding) {
  io("rule", finding.rule);
  io("severity", finding.severity);
  io("message", finding.message);
  Location own_line = finding.labels.empty() ? Location{} : finding.labels.front().where;
  layout(io, own_line);
  io("labels", finding.labels);
  io("notes", finding.notes);
  io("help", finding.help);
  io("allowed", finding.allowed);
}

void layout(auto& io, Skipped& skipped) {
  io("check", skipped.check);
  io("reason", skipped.reason);
  io("needed", skipped.needed);
}

void layout(auto& io, BufferResult& buffer) {
  io("name", buffer.name);
  io("type", buffer.type);
  io("count", buffer.count);
  io("sized_from_accesses", buffer.sized_from_accesses);
  layout(io, buffer.traffic);
}

void layout(auto& io, LineTrace& line) {
  layout(io, line.where);
  layout(io, line.traffic);
}

void layout(auto& io, Tolerance& tolerance) {
  io("atol", tolerance.absolute);
  io("rtol", tolerance.relative);
  io("given", tolerance.given);
}

void layout(auto& io, OutputResult& output) {
  io("buffer", output.subject.buffer);
  io("from", output.subject.producer);
  io("against", output.subject.oracle);
  io("against_name", output.subject.oracle_name);
  io("inputs", output.subject.inputs);
  io("count", output.count);
  io("differing", output.differing);
  io("tolerance", output.tolerance);
  io("largest_error", output.largest_error);
}

void layout(auto& io, Timing& timing) {
  io("median_seconds", timing.median);
  io("sample_seconds", timing.samples);
}

void layout_traffic(auto& io, Result& result) {
  io.derived("claimed_bytes", result.claim.bytes);
  io.member("requested_bytes", result.traffic, &Traffic::requested);
  io.member("executed_bytes", result.traffic, &Traffic::executed);
  io.member("distinct_bytes", result.traffic, &Traffic::distinct);
  if (result.traffic) {
    io("working_set_bytes", result.traffic->working_set);
  } else {
    io.derived("working_set_bytes", result.claim.working_set_bytes);
  }
  io.derived("estimated", result.sampled_share < 1);
  io("sampled_share", result.sampled_share);
}

void layout_bandwidth(auto& io, const Result& result) {
  constexpr double kGiga = 1e9;
  std::optional<double> claimed;
  std::optional<double> actual;
  std::optional<double> limit;
  if (result.claim.bytes_per_second) claimed = *result.claim.bytes_per_second / kGiga;
  if (result.traffic && result.claim.seconds) {
    actual = result.traffic->distinct / *result.claim.seconds / kGiga;
  }
  if (result.bandwidth_limit) limit = result.bandwidth_limit->value / kGiga;
  io.derived("claimed_gbps", claimed);
  io.derived("actual_gbps", actual);
  io.derived("limit_gbps", limit);
}

void layout(auto& io, Result& result) {
  io("name", result.name);
  io("verdict", result.verdict);
  io.section("traffic", [&](auto& inner) { layout_traffic(inner, result); });
  io.section("bandwidth", [&](auto& inner) {
    layout_bandwidth(inner, result);
    inner("limit", result.bandwidth_limit);
  });
  io.section("compute", [&](auto& inner) {
    inner.derived("claimed_flops", std::optional<uint64_t>());
    inner.member("requested_flops", result.operations, &Operations::requested);
    inner.member("executed_flops", result.operations, &Operations::executed);
  });
  io("findings", result.findings);
  io("skipped", result.skipped);
  io("claim", result.claim);
  io("limits", result.limits);
  io("timing", result.timing);
  io("outputs", result.outputs);
  io("buffers", result.buffers);
  io("lines", result.lines);
}

}  // namespace toofast
