#include "cli/inputs.hpp"

#include <algorithm>

#include "analyzer/tracer/pages.hpp"
#include "model/quantity.hpp"

namespace toofast {
namespace {

bool holds_floats(const Buffer& buffer) {
  return std::ranges::any_of(buffer.element.fields, is_float, &Field::scalar);
}

bool is_passed_as_global(const Plan& plan, const std::string& name) {
  for (const Launch& launch : plan.launches) {
    const std::vector<Parameter>& parameters = plan.kernels[launch.kernel].signature.parameters;
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (parameters[i].passing != Passing::Global) continue;
      if (plan.buffers[std::get<BufferArgument>(launch.arguments[i]).buffer].name == name)
        return true;
    }
  }
  return false;
}

/// Returns how many elements the specimen was seen to reach.
uint64_t add_use(const Specimen& specimen, SharedBuffer& shared) {
  const BufferTrace* traced = specimen.traced_buffer(shared.buffer.name);
  if (traced != nullptr && specimen.is_fully_traced()) {
    shared.read |= traced->loads.requested > 0;
    shared.written |= traced->stores.requested > 0;
  } else if (std::ranges::count(specimen.plan.buffers, shared.buffer.name, &Buffer::name) > 0) {
    shared.read = true;
    shared.written |= is_passed_as_global(specimen.plan, shared.buffer.name);
  }
  return traced == nullptr ? 0 : traced->count;
}

uint64_t length_of(const ExpectedFile& expected, uint64_t reach) {
  const uint64_t count = expected.contents.count();
  if (count >= reach) return count;
  throw InputError("{} has {} elements, but the launch uses {} of '{}'", expected.file.path,
                   format_count(count), format_count(reach), expected.buffer);
}

Known<SharedBuffer> share(const Buffer& buffer, const Specimen& kernel,
                          const Validation& validation) {
  SharedBuffer shared{buffer};
  uint64_t reach = add_use(kernel, shared);
  if (validation.reference) reach = std::max(reach, add_use(*validation.reference, shared));
  const auto expected = std::ranges::find(validation.expected, buffer.name, &ExpectedFile::buffer);
  const bool is_expected = expected != validation.expected.end();
  if (!buffer.count && is_expected) {
    shared.buffer.count = length_of(*expected, reach);
  } else if (!buffer.count && kernel.trace) {
    shared.buffer.count = std::max<uint64_t>(reach, 1);
  } else if (!buffer.count) {
    return Missing{
        fmt::format("without a trace to size it, '{0}' needs --buffer {0}=COUNT", buffer.name)};
  }
  if (validation.is_asked() && (shared.written || is_expected) && !shared.read &&
      !buffer.fill.given) {
    shared.buffer.fill.kind = Fill::Kind::Poison;
  }
  shared.observed = (shared.written && (validation.reference || kernel.is_fully_traced())) ||
                    is_expected ||
                    std::ranges::count(validation.saved, buffer.name, &SavedFile::buffer) > 0;
  return shared;
}

/// Offers `change` each buffer that is read. It says whether that one is different now.
template <typename Change>
std::optional<Inputs> varied(Inputs inputs, std::string label, Change change) {
  bool changed = false;
  for (SharedBuffer& shared : inputs.buffers) changed |= shared.read && change(shared.buffer);
  if (!changed) return std::nullopt;
  inputs.label = std::move(label);
  return inputs;
}

}  // namespace

const SharedBuffer& Inputs::named(const std::string& name) const {
  return *std::ranges::find(buffers, name,
                            [](const SharedBuffer& shared) { return shared.buffer.name; });
}

Known<Inputs> own_inputs(const Specimen& kernel, const Validation& validation) {
  Inputs inputs{.seed = kernel.plan.seed};
  for (const Buffer& buffer : kernel.plan.buffers) {
    const Known<SharedBuffer> shared = share(buffer, kernel, validation);
    if (!shared) return Missing{shared.reason()};
    inputs.buffers.push_back(*shared);
  }
  return inputs;
}

Plan with_inputs(Plan plan, const Inputs& inputs) {
  for (Buffer& buffer : plan.buffers) buffer = inputs.named(buffer.name).buffer;
  plan.seed = inputs.seed;
  return plan;
}

Array initial_contents(const Buffer& buffer, uint64_t seed) {
  if (buffer.fill.kind == Fill::Kind::Bytes) {
    return {buffer.element, *buffer.fill.bytes, buffer.fill.bytes};
  }
  const uint64_t size = *buffer.count * buffer.element.size;
  const auto pages = std::make_shared<Pages>(size, Pages::Use::Dense);
  const std::span bytes(pages->data(), size);
  fill_elements(buffer, seed, 0, bytes);
  return {buffer.element, bytes, pages};
}

std::optional<Inputs> reseeded(Inputs inputs) {
  ++inputs.seed;
  return varied(std::move(inputs), "another seed", [](const Buffer& buffer) {
    const Fill::Kind kind = buffer.fill.kind;
    return kind == Fill::Kind::Random || kind == Fill::Kind::Range ||
           kind == Fill::Kind::Permutation;
  });
}

std::optional<Inputs> rescaled(Inputs inputs, double scale) {
  std::string label = scale > 1 ? fmt::format("inputs {:g} times larger", scale)
                                : fmt::format("inputs {:g} times smaller", 1 / scale);
  return varied(std::move(inputs), std::move(label), [scale](Buffer& buffer) {
    if (buffer.fill.given || !holds_floats(buffer)) return false;
    buffer.fill.scale = scale;
    return true;
  });
}

std::optional<Inputs> randomized(Inputs inputs, bool integers_too) {
  return varied(std::move(inputs), "random inputs", [integers_too](Buffer& buffer) {
    if (buffer.fill.kind == Fill::Kind::Random || !(integers_too || holds_floats(buffer)))
      return false;
    buffer.fill = {};
    return true;
  });
}

}  // namespace toofast
