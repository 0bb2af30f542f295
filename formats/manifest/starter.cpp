#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <fstream>
#include <numeric>

#include "formats/manifest/document.hpp"
#include "formats/manifest/manifest.hpp"

namespace toofast {
namespace {

/// By dimensions. Small enough that a kernel which loops over `n` is still traced in a moment.
constexpr std::array<uint64_t, 3> kStarterSize{4096, 256, 32};
/// By dimensions. Groups that every device takes.
constexpr std::array<Size3, 3> kStarterGroup{{{64, 1, 1}, {16, 16, 1}, {4, 4, 4}}};
/// Scans keep two copies of a tile, and tiles have padding or a halo.
constexpr uint64_t kLocalElementsPerItem = 2;

constexpr std::string_view kStarterPreface =
    R"(# `toofast run` times these benchmarks on this machine; `toofast check` needs no device.
# Keys above the first [[benchmark]] are defaults for all. Paths are relative to this file.
)";

constexpr std::string_view kStarterOptions = R"(
# More keys for a benchmark:
# sweep = { n = [4096, 65536] }   # in place of params: one result for each value
# bytes = "8 * n"                 # what you count for one launch; it is audited
# flops = "2 * n"
# reference = "plain.cl:plain"    # a kernel that computes the right answer
# expect = { out = "right.npy" }  # or the right contents of a buffer
# device = "RTX 3060"             # for `check`: where a figure was measured,
# time = "90us"                   # and the time of one launch there
# allow = [{ rule = "cache-resident", reason = "it is this small in production" }]
)";

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    const bool control = std::iscntrl(static_cast<unsigned char>(c)) != 0;
    quoted += control ? fmt::format("\\u{:04x}", static_cast<int>(c)) : std::string(1, c);
  }
  return quoted + '"';
}

std::string key_of_parameter(const Signature& kernel, size_t position) {
  const std::string& name = kernel.parameters[position].name;
  if (name.empty()) return std::to_string(position);
  const auto bare = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return std::ranges::all_of(name, bare) ? name : toml_string(name);
}

/// Up to its closing brace, without blanks and line comments.
std::string text_of_kernel(const Signature& kernel) {
  std::ifstream file(kernel.where.file);
  std::string text;
  std::string line;
  int depth = 0;
  for (unsigned number = 1; std::getline(file, line); ++number) {
    if (number < kernel.where.line) continue;
    for (const char c : line.substr(0, line.find("//"))) {
      if (std::isspace(static_cast<unsigned char>(c)) == 0) text += c;
      if (c == '{') ++depth;
      if (c == '}' && --depth == 0) return text;
    }
  }
  return text;
}

bool mentions_any(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [text](auto word) { return text.find(word) != text.npos; });
}

/// A signature does not tell, so this guesses from the ids that the kernel asks for.
unsigned guess_dimensions(const Signature& kernel, std::string_view text) {
  const Size3 required = kernel.required_local_size.value_or(Size3{1, 1, 1});
  if (required[2] > 1 || mentions_any(text, {"_id(2)", "Idx.z"})) return 3;
  return required[1] > 1 || mentions_any(text, {"_id(1)", "Idx.y"}) ? 2 : 1;
}

/// Most integers are a length or a pitch, and with those too small work-items collide.
std::string_view guess_value(const std::string& parameter, Scalar scalar, unsigned dimensions) {
  if (is_float(scalar)) return "0.5";
  const std::string name = in_lower_case(parameter);
  const bool is_small =
      mentions_any(name, {"offset", "shift", "bit", "iter", "rep", "round", "pass", "stage",
                          "radius", "inc", "seed", "flag", "mode"}) ||
      (dimensions == 1 && mentions_any(name, {"stride", "step"}));
  return is_small || size_of(scalar) == 1 ? "1" : "\"n\"";
}

std::string guess_argument(const Parameter& parameter, unsigned dimensions) {
  std::vector<std::string_view> members;
  members.reserve(parameter.type.fields.size());
  for (const Field& field : parameter.type.fields) {
    members.push_back(guess_value(parameter.name, field.scalar, dimensions));
  }
  return members.size() == 1 ? std::string(members[0])
                             : fmt::format("[{}]", fmt::join(members, ", "));
}

std::string describe_arguments(const Signature& kernel, unsigned dimensions, uint64_t group) {
  std::vector<std::string> scalars;
  std::string buffers;
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    const std::string key = key_of_parameter(kernel, i);
    if (parameter.passing == Passing::Value) {
      scalars.push_back(key + " = " + guess_argument(parameter, dimensions));
    } else if (parameter.passing == Passing::Local) {
      buffers += fmt::format("buffers.{} = {}  # elements of local memory\n", key,
                             kLocalElementsPerItem * group);
    } else if (parameter.passing != Passing::Opaque) {
      buffers += fmt::format("# buffers.{} = \"{}:random\"\n", key,
                             dimensions == 1 ? "n" : fmt::format("n^{}", dimensions));
    }
  }
  std::string text;
  if (!scalars.empty()) {
    text += fmt::format("args = {{ {} }}  # guesses: check them\n", fmt::join(scalars, ", "));
  }
  if (buffers.find("# buffers") != std::string::npos) {
    text += "# A buffer without a count is sized from the accesses, so its end is not checked.\n";
  }
  return text + buffers;
}

/// Such as a reference: it asks for no id, so several work-items would all do the same, and race.
bool looks_serial(const Signature& kernel, std::string_view code) {
  return !code.empty() && !kernel.required_local_size &&
         !mentions_any(code, {"_id(", "Idx.", "barrier(", "__syncthreads("});
}

std::string describe_size(const Size3& local, unsigned dimensions) {
  return fmt::format("global = [{}]  # work-items\nlocal = [{}]\n",
                     fmt::join(std::vector<std::string_view>(dimensions, "\"n\""), ", "),
                     fmt::join(local.begin(), local.begin() + dimensions, ", "));
}

std::string describe_kernel(const Signature& kernel, std::string_view code) {
  const unsigned dimensions = guess_dimensions(kernel, code);
  const Size3 local = kernel.required_local_size.value_or(kStarterGroup.at(dimensions - 1));
  const uint64_t group = local[0] * local[1] * local[2];
  const uint64_t unit = std::lcm(local[0], std::lcm(local[1], local[2]));
  const uint64_t size = (kStarterSize.at(dimensions - 1) + unit - 1) / unit * unit;

  std::string text = fmt::format(
      "\n[[benchmark]]\nkernel = {}\n"
      "params = {{ n = {} }}  # quick to check; too small to measure memory\n",
      toml_string(kernel.name), size);
  text += looks_serial(kernel, code) ? "global = 1  # its body asks for no work-item's id\n"
                                     : describe_size(local, dimensions);
  if (mentions_any(code, {"extern__shared__"})) {
    text += fmt::format("shared = {}  # bytes\n", kLocalElementsPerItem * group * sizeof(double));
  }
  return text + describe_arguments(kernel, dimensions, group);
}

std::string describe_source(const Source& source, const std::filesystem::path& folder) {
  const auto relative = [&folder](const std::filesystem::path& path) {
    return toml_string(std::filesystem::proximate(std::filesystem::absolute(path),
                                                  std::filesystem::absolute(folder / "."))
                           .string());
  };
  const auto list = [](std::string_view key, const auto& items, const auto& spell) {
    std::vector<std::string> spelt(items.size());
    std::ranges::transform(items, spelt.begin(), spell);
    return spelt.empty() ? "" : fmt::format("{} = [{}]\n", key, fmt::join(spelt, ", "));
  };
  std::string text = fmt::format("source = {}\n", relative(source.file)) +
                     list("defines", source.defines, toml_string) +
                     list("includes", source.include_dirs, relative);
  if (!source.build_options.empty()) {
    text += fmt::format("build-options = {}\n", toml_string(source.build_options));
  }
  return text;
}

}  // namespace

std::string starter_manifest(const Source& source, std::span<const Signature> kernels,
                             const std::filesystem::path& folder) {
  if (kernels.empty()) throw InputError("{} defines no kernel", source.file.string());
  std::string text = std::string(kStarterPreface) + describe_source(source, folder);
  for (const Signature& kernel : kernels) {
    text += describe_kernel(kernel, text_of_kernel(kernel));
  }
  return text.append(kStarterOptions);
}

}  // namespace toofast
