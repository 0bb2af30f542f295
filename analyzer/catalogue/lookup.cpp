#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <initializer_list>

#include "analyzer/catalogue/catalogue.hpp"
#include "analyzer/catalogue/device_name.hpp"
#include "model/errors.hpp"

namespace toofast {
namespace {

using Matches = std::vector<const CatalogueEntry*>;

/// A driver keeps some of a board's memory to itself; the next size down is a third smaller.
constexpr double kMemoryTolerance = 0.15;
/// More names than this make a remark unreadable.
constexpr size_t kMostNamesInRemark = 4;

Words without(Words words, std::initializer_list<std::string_view> dropped) {
  std::erase_if(words, [&](const std::string& word) { return std::ranges::count(dropped, word); });
  return words;
}

Words without_vendor(Words words) { return without(std::move(words), {"nvidia", "amd", "intel"}); }

/// The words that tell a product from its siblings.
Words model_words(std::string_view name) {
  return without(without_vendor(words_of(name)),
                 {"geforce", "tesla", "radeon", "instinct", "apple", "rtx", "gtx", "rx"});
}

/// The entries for which `test(entry, name)` holds of one of their names.
template <typename Test>
Matches entries_where(Test test) {
  Matches matches;
  for (const CatalogueEntry& entry : catalogue()) {
    const auto passes = [&](const std::string& name) { return test(entry, name); };
    if (passes(entry.limits.device) || std::ranges::any_of(entry.opencl_names, passes)) {
      matches.push_back(&entry);
    }
  }
  return matches;
}

Matches entries_named(std::string_view name) {
  return entries_where([model = model_words(name)](const CatalogueEntry&, const std::string& own) {
    return model_words(own) == model;
  });
}

Matches entries_with_words(const Words& wanted) {
  return entries_where([&](const CatalogueEntry& entry, const std::string& own) {
    return has_all_words(words_of(entry.limits.device + " " + own), wanted);
  });
}

/// Keeps those that pass, unless none does.
template <typename Test>
void prefer(Matches& matches, const Test& test) {
  if (std::ranges::any_of(matches, test)) std::erase_if(matches, std::not_fn(test));
}

Matches entries_meant_by(std::string_view name) {
  Matches matches = entries_with_words(without_vendor(words_of(name)));
  prefer(matches, [exact = entries_named(name)](const CatalogueEntry* entry) {
    return std::ranges::count(exact, entry) > 0;
  });
  return matches;
}

/// AMD appends the target's features, as in "gfx90a:xnack-", and Mesa its own, in parentheses.
std::string_view without_features(std::string_view name) {
  return name.substr(0, name.ends_with(')') ? name.rfind(" (") : name.find(':'));
}

bool is_named_for_memory(const CatalogueEntry& entry, uint64_t memory_bytes) {
  const Words words = words_of(entry.limits.device);
  const auto unit = std::ranges::find(words, "gb");
  if (unit == words.begin() || unit == words.end()) return false;
  const double named_bytes = std::ldexp(std::strtod(unit[-1].c_str(), nullptr), 30);
  return std::abs(memory_bytes - named_bytes) < kMemoryTolerance * named_bytes;
}

Limits highest_limits(std::string_view name, const Matches& matches) {
  Limits limits = matches.front()->limits;
  if (matches.size() == 1) return limits;
  std::vector<std::string> names;
  for (const CatalogueEntry* entry : matches) {
    names.push_back(entry->limits.device);
    if (entry->limits.architecture != limits.architecture) limits.architecture.clear();
    for (const auto field :
         {&Limits::bytes_per_second, &Limits::cache_bytes, &Limits::fp32_per_second}) {
      const Limit& limit = *(entry->limits.*field);
      if (limit.value > (limits.*field)->value) limits.*field = limit;
    }
  }
  if (names.size() > kMostNamesInRemark) {
    names.resize(kMostNamesInRemark);
    names.back() = fmt::format("{} more", matches.size() - kMostNamesInRemark + 1);
  }
  limits.device = name;
  limits.remark = fmt::format("'{}' matches {} and {}; the highest of their limits apply", name,
                              fmt::join(names.begin(), names.end() - 1, ", "), names.back());
  return limits;
}

std::string nearest_in_catalogue(std::string_view name) {
  std::vector<std::string> names;
  for (const CatalogueEntry& entry : catalogue()) names.push_back(entry.limits.device);
  for (const CatalogueEntry& entry : catalogue()) {
    names.insert(names.end(), entry.opencl_names.begin(), entry.opencl_names.end());
  }
  return nearest_device_name(fmt::to_string(fmt::join(without_vendor(words_of(name)), " ")), names);
}

}  // namespace

Limits catalogue_limits(std::string_view name) {
  const Matches matches = entries_meant_by(name);
  if (matches.empty()) {
    throw InputError(
        "the catalogue has no device '{}'; did you mean '{}'? `toofast devices` lists them all, "
        "and --peak and --cache give the limits of any other",
        name, nearest_in_catalogue(name));
  }
  return highest_limits(name, matches);
}

bool is_in_catalogue(std::string_view name) { return !entries_meant_by(name).empty(); }

std::optional<Limits> limits_by_driver_name(std::string_view name, uint64_t memory_bytes) {
  name = without_features(name);
  Matches matches = entries_named(name);
  if (matches.empty()) return std::nullopt;
  prefer(matches,
         [&](const CatalogueEntry* entry) { return is_named_for_memory(*entry, memory_bytes); });
  return highest_limits(name, matches);
}

bool name_one_device(std::string_view typed, std::string_view reported) {
  reported = without_features(reported);
  Matches named = entries_named(reported);
  if (named.empty()) named = entries_meant_by(reported);
  return std::ranges::find_first_of(named, entries_meant_by(typed)) != named.end();
}

}  // namespace toofast
