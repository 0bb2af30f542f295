// Sorts launches into shapes, and describes each shape at its first launch.

#include <algorithm>

#include "runner/watch/library/clock.hpp"
#include "runner/watch/library/events.hpp"
#include "runner/watch/library/snapshot.hpp"

namespace toofast::spy {
namespace {

struct Request {
  cl_command_queue queue;
  cl_kernel kernel;
  cl_uint dimensions;
  const size_t* offset;
  const size_t* global;
  const size_t* local;

  Size3 sizes(const size_t* given, uint64_t otherwise) const {
    Size3 all{otherwise, otherwise, otherwise};
    if (given != nullptr && dimensions <= all.size()) std::copy_n(given, dimensions, all.begin());
    return all;
  }
};

struct FirstLaunch {
  RecordedShape shape;
  std::vector<cl_mem> handles;  ///< of `shape.buffers`
};

/// One step of SplitMix64.
uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) + 0x9e3779b97f4a7c15;
  hash = (hash ^ (hash >> 30)) * 0xbf58476d1ce4e5b9;
  hash = (hash ^ (hash >> 27)) * 0x94d049bb133111eb;
  return hash ^ (hash >> 31);
}

uint64_t range_identity(const Request& request, const Kernel& kernel, const Queue& queue) {
  uint64_t hash = mix(mix(kernel.identity, hash_of(queue.device)), request.dimensions);
  for (const size_t* given : {request.global, request.local}) {
    for (const uint64_t size : request.sizes(given, 0)) hash = mix(hash, size);
  }
  return hash;
}

/// Which buffers are given does not count, so swapping two of them keeps the shape; but giving
/// one twice does.
uint64_t variant_identity(uint64_t hash, const Request& request, const Kernel& kernel) {
  for (const uint64_t start : request.sizes(request.offset, 0)) hash = mix(hash, start);
  for (const Argument& argument : kernel.arguments) {
    const auto alias = std::ranges::find_if(kernel.arguments, [&](const Argument& other) {
      return other.view.allocation == argument.view.allocation;
    });
    hash = mix(mix(mix(hash, hash_of(argument.value)), argument.view.bytes),
               alias - kernel.arguments.begin());
  }
  return hash;
}

FirstLaunch describe(const Request& request, const Kernel& kernel, const Queue& queue) {
  FirstLaunch first{{.kernel = kernel.name,
                     .source = kernel.program ? kernel.program->source : std::nullopt,
                     .device = queue.device,
                     .device_kind = queue.device_kind,
                     .dimensions = request.dimensions,
                     .global = request.sizes(request.global, 1),
                     .offset = request.sizes(request.offset, 0)}};
  if (request.local != nullptr) first.shape.local = request.sizes(request.local, 1);
  for (const auto& [kind, value, view] : kernel.arguments) {
    RecordedArgument argument{
        .kind = kind, .value = value, .offset = view.offset, .bytes = view.bytes};
    if (const auto& allocation = view.allocation) {
      argument.buffer =
          std::ranges::find(first.handles, allocation->handle) - first.handles.begin();
      if (argument.buffer == first.handles.size()) {
        first.handles.push_back(allocation->handle);
        first.shape.buffers.push_back({.bytes = allocation->bytes, .written = allocation->written});
      }
    }
    first.shape.arguments.push_back(std::move(argument));
  }
  return first;
}

/// Returns the shape's identity, or nothing past the cap. Fills `first` if the shape is new.
std::optional<uint64_t> classify(const Request& request, std::optional<FirstLaunch>& first) {
  const Locked objects;
  const Kernel& kernel = objects->kernels[request.kernel];
  const Queue& queue = objects->queues[request.queue];
  const uint64_t range = range_identity(request, kernel, queue);
  uint64_t shape = variant_identity(range, request, kernel);
  const auto variants = objects->variants.find(range);
  if (variants != objects->variants.end() && variants->second >= kMaxVariants &&
      !objects->shapes.contains(shape)) {
    shape = range;
  }
  if (!objects->shapes.contains(shape) && objects->shapes.size() < kMaxShapes) {
    objects->shapes.insert(shape);
    ++objects->variants[range];
    first = describe(request, kernel, queue);
    first->shape.arguments_vary = shape == range;
  }
  for (const Argument& argument : kernel.arguments) {
    if (argument.view.allocation && !argument.view.read_only)
      argument.view.allocation->written = true;
  }
  return objects->shapes.contains(shape) ? std::optional(shape) : std::nullopt;
}

/// Returns the events of the snapshots.
std::vector<cl_event> record_shape(uint64_t identity, FirstLaunch& first, cl_command_queue queue,
                                   cl_uint count, const cl_event* after) {
  std::vector<cl_event> copies;
  for (size_t i = 0; i < first.handles.size(); ++i) {
    cl_event copy = take_snapshot(queue, first.handles[i], count, after, first.shape.buffers[i]);
    if (copy != nullptr) copies.push_back(copy);
  }
  const std::string bytes = journal::encode(first.shape);
  append(
      {.tag = journal::Tag::Shape, .subject = identity, .amount = std::ssize(bytes), .time = now()},
      bytes);
  return copies;
}

/// `enqueue` takes a wait list and the place for the event.
cl_int launch(const Request& request, cl_uint count, const cl_event* after, cl_event* wanted,
              const auto& enqueue) {
  const InsideCall inside;
  std::optional<FirstLaunch> first;
  const auto shape = classify(request, first);
  if (!shape) {
    append({.tag = journal::Tag::Unrecorded});
    return enqueue(count, after, wanted);
  }
  std::vector<cl_event> copies;
  if (first) copies = record_shape(*shape, *first, request.queue, count, after);
  CommandEvent event(wanted);
  const int64_t enqueued = now();
  // The copies wait for the program's list, so even a queue out of order keeps its meaning.
  const cl_int status = copies.empty() ? enqueue(count, after, event.slot())
                                       : enqueue(copies.size(), copies.data(), event.slot());
  for (cl_event copy : copies) REAL(clReleaseEvent)(copy);
  if (status != CL_SUCCESS) {
    append({.tag = journal::Tag::Rejected, .subject = *shape, .amount = status});
    return status;
  }
  if (wanted != nullptr) Locked()->shape_of_event[*wanted] = *shape;
  const uint64_t number = note_launch(*shape, enqueued);
  event.follow(request.queue, {.tag = journal::Tag::Finished, .subject = number, .time = enqueued});
  return status;
}

}  // namespace

EXPORTED cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                       const size_t* offset, const size_t* global,
                                       const size_t* local, cl_uint count, const cl_event* after,
                                       cl_event* wanted) {
  return launch({queue, kernel, dimensions, offset, global, local}, count, after, wanted,
                [&](auto... events) {
                  return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global,
                                                      local, events...);
                });
}

EXPORTED cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint count,
                              const cl_event* after, cl_event* wanted) {
  const size_t one = 1;
  return launch({queue, kernel, 1, nullptr, &one, &one}, count, after, wanted,
                [&](auto... events) { return REAL(clEnqueueTask)(queue, kernel, events...); });
}

}  // namespace toofast::spy
