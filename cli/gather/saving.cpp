#include "cli/gather/saving.hpp"

#include <algorithm>

#include "cli/terminal.hpp"
#include "model/quantity.hpp"

namespace toofast {
namespace {

/// Whole elements that the kernel left alone.
uint64_t count_untouched(const Produced& produced) {
  const uint32_t size = produced.contents.element.size;
  if (!produced.stored || produced.stored->bytes() == produced.contents.bytes.size()) return 0;
  uint64_t untouched = 0;
  for (uint64_t at = 0; at < produced.contents.bytes.size(); at += size) {
    untouched += std::ranges::none_of(produced.contents.element.fields, [&](const Field& field) {
      return produced.stored->contains(at + field.offset);
    });
  }
  return untouched;
}

}  // namespace

void save_outputs(std::span<const SavedFile> files, const Inputs& inputs, const Execution& actual) {
  for (const auto& [name, path] : files) {
    const Produced& produced = actual.at(name);
    write_npy(path, produced.contents);
    if (inputs.named(name).buffer.fill.kind != Fill::Kind::Poison) continue;
    if (const uint64_t untouched = count_untouched(produced)) {
      const uint64_t count = produced.contents.count();
      complain("note",
               fmt::format("{} holds poison in the {} of {} elements that the kernel does "
                           "not write; a fill, as in --buffer {}={}:zero, takes its place",
                           path, format_count(untouched), format_count(count), name, count));
    }
  }
}

}  // namespace toofast
