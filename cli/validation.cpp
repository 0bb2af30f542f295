#include "cli/validation.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "analyzer/rules/compare_arrays.hpp"

namespace toofast {
namespace {

std::optional<double> read_tolerance(const OptionalSetting& setting) {
  if (!setting) return std::nullopt;
  return setting->read([](const std::string& text) {
    double value = -1;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, value).ptr == end && value >= 0 && std::isfinite(value)) {
      return value;
    }
    throw InputError("'{}' is not a tolerance: a number from 0 up, such as 1e-5", text);
  });
}

/// [FILE:]NAME, or a FILE with one kernel. Another file is built with the kernel's options.
std::pair<Source, OptionalSetting> locate_reference(const Setting& given, Source source) {
  const std::string& text = given.text;
  std::error_code unreadable;
  if (text.find('.') != std::string::npos && std::filesystem::is_regular_file(text, unreadable)) {
    source.file = text;
    return {source, std::nullopt};
  }
  const size_t colon = text.rfind(':', text.find("::") - 1);
  if (colon == std::string::npos) return {source, given};
  source.file = text.substr(0, colon);
  return {source, Setting{text.substr(colon + 1), given.origin}};
}

Specimen prepare_reference(const Attempt& attempt, const Specimen& kernel) {
  const Benchmark& benchmark = attempt.benchmark;
  const auto [source, name] = locate_reference(*benchmark.validation.reference, *benchmark.source);
  Specimen reference;
  reference.programs.push_back(compile_in_stage(attempt, Stage::Validating, source));
  reference.plan = plan_reference(benchmark, kernel.plan, source, name,
                                  reference.programs[0].kernels, attempt.workbench.room());
  return reference;
}

ExpectedFile read_expected(const Buffer& buffer, const std::string& path) {
  NpyFile file = read_npy(path);
  Array contents = fit_npy(file, buffer.name, buffer.element, buffer.count, NpyUse::Expected);
  return {buffer.name, std::move(file), std::move(contents)};
}

}  // namespace

Validation read_validation(const Attempt& attempt, const Specimen& kernel, Evidence& evidence) {
  const ValidationSettings& settings = attempt.benchmark.validation;
  Validation validation{.atol = read_tolerance(settings.atol),
                        .rtol = read_tolerance(settings.rtol)};
  for (const Binding& binding : settings.expected) {
    const Buffer& buffer = buffer_named(binding, kernel.plan);
    if (std::ranges::count(validation.expected, buffer.name, &ExpectedFile::buffer) > 0) {
      throw InputError("{}: '{}' is given twice", binding.value.origin, buffer.name);
    }
    validation.expected.push_back(
        binding.value.read([&](const std::string& path) { return read_expected(buffer, path); }));
  }
  for (const Binding& binding : settings.saved) {
    validation.saved.push_back({buffer_named(binding, kernel.plan).name, binding.value.text});
  }
  if (settings.reference && attempt.died_while(Stage::Validating)) {
    evidence.skipped.push_back(
        {"output", "the comparison with the reference " + attempt.earlier->cause, true});
  } else if (settings.reference) {
    validation.reference = prepare_reference(attempt, kernel);
  }
  return validation;
}

void trace_reference(const Attempt& attempt, bool keep_contents, Validation& validation,
                     Evidence& evidence) {
  if (!validation.reference) return;
  Specimen& reference = *validation.reference;
  TraceOptions options = attempt.tracing;
  options.keep_contents = keep_contents;
  options.optimize = false;
  reference.trace = trace_in_stage(attempt, Stage::Validating, reference, reference.plan, options);
  std::string flaw;
  if (!reference.trace) {
    flaw = "could not be traced: " + reference.trace.reason();
  } else if (const std::optional<std::string> fault = spoiling_fault(*reference.trace)) {
    flaw = "itself has " + *fault;
  } else {
    return;
  }
  evidence.skipped.push_back(
      {"output", fmt::format("the reference {} {}", reference.name(), flaw), true});
  validation.reference.reset();
}

void forgo(const Validation& validation, const std::string& reason, Evidence& evidence) {
  if (validation.compares()) evidence.skipped.push_back({"output", reason, true});
  for (const SavedFile& saved : validation.saved) {
    evidence.skipped.push_back(
        {"save", fmt::format("{} was not written: {}", saved.path, reason), true});
  }
}

Comparison compare_files(const ValidationSettings& settings) {
  const Binding& given = settings.expected.at(0);
  // What looked like NAME=FILE is all one path here.
  const std::string path = (given.name.empty() ? "" : given.name + "=") + given.value.text;
  const NpyFile actual = settings.actual->read(read_npy);
  const NpyFile expected = Setting{path, "--expect"}.read(read_npy);
  require_comparable(actual, expected);
  return compare_arrays({.subject = {actual.path, Producer::File, Oracle::File, expected.path},
                         .actual = {actual.array},
                         .expected = {expected.array},
                         .atol = read_tolerance(settings.atol),
                         .rtol = read_tolerance(settings.rtol),
                         .shape = expected.shape});
}

}  // namespace toofast
