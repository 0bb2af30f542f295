#include "runner/opencl/executor.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "model/errors.hpp"
#include "model/quantity.hpp"
#include "runner/opencl/devices.hpp"
#include "runner/opencl/program.hpp"

namespace toofast::opencl {
namespace {

/// A buffer is filled in pieces of this size, so that the host never holds a second copy.
constexpr size_t kStagingBytes = 4 << 20;
/// A timed copy goes in pieces too: large enough that a call's overhead is under 1%.
constexpr size_t kCopyPieceBytes = 64 << 20;

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

cl::NDRange nd_range(unsigned dimensions, const Size3& size) {
  if (dimensions == 1) return {size[0]};
  if (dimensions == 2) return {size[0], size[1]};
  return {size[0], size[1], size[2]};
}

cl_ulong local_argument_bytes(const Launch& launch) {
  cl_ulong bytes = 0;
  for (const Argument& argument : launch.arguments) {
    if (const auto* local = std::get_if<LocalArgument>(&argument)) bytes += local->bytes;
  }
  return bytes;
}

DeviceFailure failed_launch(std::string detail) {
  return {DeviceFailure::Kind::FailedLaunch, std::move(detail)};
}

cl_int status_of(const cl::Event& event) {
  return event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
}

void await_end(const cl::Event& event) {
  // The event's own status tells more than the error that waiting for it returns.
  const cl_int waited = clWaitForEvents(1, &event());
  const cl_int status = status_of(event);
  if (status < 0 || waited != CL_SUCCESS) {
    throw failed_launch(explain_launch_error(status < 0 ? status : waited));
  }
}

double seconds_spanning(const cl::Event& first, const cl::Event& last) {
  const cl_ulong start = first.getProfilingInfo<CL_PROFILING_COMMAND_START>();
  const cl_ulong end = last.getProfilingInfo<CL_PROFILING_COMMAND_END>();
  return static_cast<double>(std::max(start, end) - start) * 1e-9;
}

}  // namespace

Executor::Executor(const cl::Device& device)
    : device_(device),
      context_(device),
      queue_(context_, device, CL_QUEUE_PROFILING_ENABLE),
      clock_gauge_(clock_gauge(device)) {}

void Executor::clear() {
  kernels_.clear();
  buffers_.clear();
}

void Executor::build_kernel(const Source& source, const std::string& name) {
  auto built = std::ranges::find(programs_, source, &std::pair<Source, cl::Program>::first);
  if (built == programs_.end()) {
    built = programs_.emplace(built, source, build_program(context_, device_, source));
  }
  try {
    kernels_.emplace_back(built->second, name.c_str());
  } catch (const cl::Error& error) {
    if (error.err() != CL_INVALID_KERNEL_NAME) throw;
    throw InputError("{}: the driver's compiler finds no kernel '{}'", source.file.string(), name);
  }
}

void Executor::create_buffer(const Buffer& buffer, uint64_t seed) {
  const size_t size = buffer.element.size;
  const uint64_t count = buffer.count.value();
  try {
    const cl_mem_flags place = buffer.zero_copy ? CL_MEM_ALLOC_HOST_PTR : 0;
    const cl::Buffer memory(context_, CL_MEM_READ_WRITE | place, std::max<size_t>(count * size, 1));
    const uint64_t piece = std::max<size_t>(kStagingBytes / size, 1);
    std::vector<std::byte> staging;
    for (uint64_t first = 0; first < count; first += piece) {
      staging.resize(std::min(piece, count - first) * size);
      fill_elements(buffer, seed, first, staging);
      queue_.enqueueWriteBuffer(memory, CL_TRUE, first * size, staging.size(), staging.data());
    }
    buffers_.push_back({memory, count * size, buffer.zero_copy});
  } catch (const cl::Error& error) {
    throw InputError("the device has no room for the {} of buffer '{}' ({})",
                     format_capacity(count * size), buffer.name, error_name(error.err()));
  }
}

void Executor::read_buffer(size_t index, int file, uint64_t offset) {
  const Allocation& buffer = buffers_.at(index);
  if (buffer.bytes == 0) return;
  void* start = mmap(nullptr, buffer.bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file,
                     static_cast<off_t>(offset));
  if (start == MAP_FAILED) throw DriverError("there is no memory to read a buffer into");
  queue_.enqueueReadBuffer(buffer.memory, CL_TRUE, 0, buffer.bytes, start);
  munmap(start, buffer.bytes);
}

void Executor::keep_buffer(size_t index) {
  Allocation& buffer = buffers_.at(index);
  if (buffer.bytes == 0) return;
  try {
    buffer.kept = cl::Buffer(context_, CL_MEM_READ_WRITE, buffer.bytes);
    queue_.enqueueCopyBuffer(buffer.memory, *buffer.kept, 0, 0, buffer.bytes);
    queue_.finish();
  } catch (const cl::Error& error) {
    throw InputError(
        "the device has no room for a copy of the {} that the kernel updates in place ({})",
        format_capacity(buffer.bytes), error_name(error.err()));
  }
}

/// The host works on the mapped memory itself, so nothing is copied unless the driver must.
double Executor::time_mapping(const Allocation& buffer, bool upload) {
  if (buffer.bytes == 0) return 0;
  const cl_map_flags use = upload ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ;
  const auto start = std::chrono::steady_clock::now();
  void* mapped = queue_.enqueueMapBuffer(buffer.memory, CL_TRUE, use, 0, buffer.bytes);
  queue_.enqueueUnmapMemObject(buffer.memory, mapped);
  queue_.finish();
  return seconds_since(start);
}

double Executor::time_copy(size_t index, bool upload) {
  const Allocation& buffer = buffers_.at(index);
  if (buffer.zero_copy) return time_mapping(buffer, upload);
  std::vector<std::byte> host(std::min(buffer.bytes, kCopyPieceBytes));
  const auto start = std::chrono::steady_clock::now();
  for (size_t done = 0; done < buffer.bytes; done += host.size()) {
    const size_t bytes = std::min(host.size(), buffer.bytes - done);
    if (upload) {
      queue_.enqueueWriteBuffer(buffer.memory, CL_TRUE, done, bytes, host.data());
    } else {
      queue_.enqueueReadBuffer(buffer.memory, CL_TRUE, done, bytes, host.data());
    }
  }
  queue_.finish();  // a blocking write may return before its data has arrived
  return seconds_since(start);
}

void Executor::restore_buffers() {
  for (const Allocation& buffer : buffers_) {
    if (buffer.kept) queue_.enqueueCopyBuffer(*buffer.kept, buffer.memory, 0, 0, buffer.bytes);
  }
}

void Executor::set_arguments(cl::Kernel& kernel, const Launch& launch) {
  for (cl_uint i = 0; i < launch.arguments.size(); ++i) {
    const Argument& argument = launch.arguments[i];
    if (const auto* value = std::get_if<ValueArgument>(&argument)) {
      kernel.setArg(i, value->bytes.size(), value->bytes.data());
    } else if (const auto* buffer = std::get_if<BufferArgument>(&argument)) {
      kernel.setArg(i, buffers_.at(buffer->buffer).memory);
    } else {
      kernel.setArg(i, cl::Local(std::max<size_t>(std::get<LocalArgument>(argument).bytes, 1)));
    }
  }
}

/// PoCL does not refuse too much local memory, but aborts; and PoCL 5 leaves the arguments out of
/// a kernel's own figure.
void Executor::check_fit(const cl::Kernel& kernel, const Launch& launch) const {
  const cl_ulong needed = std::max(kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device_),
                                   local_argument_bytes(launch));
  const cl_ulong available = device_.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
  if (needed > available) {
    throw failed_launch(
        fmt::format("CL_OUT_OF_RESOURCES: a work-group needs {} of local memory; the device has {}",
                    format_capacity(needed), format_capacity(available)));
  }
  const size_t most = device_.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
  if (launch.range.group_size() > most) {
    throw failed_launch(fmt::format(
        "CL_INVALID_WORK_GROUP_SIZE: a work-group has {} work-items; the device allows {}",
        format_count(launch.range.group_size()), format_count(most)));
  }
}

void Executor::enqueue(const Launch& launch) {
  try {
    cl::Kernel& kernel = kernels_.at(launch.kernel);
    set_arguments(kernel, launch);
    check_fit(kernel, launch);
    const Range& range = launch.range;
    if (queued_.empty()) {
      queue_.finish();  // so that both clocks start with this launch
      first_queued_ = std::chrono::steady_clock::now();
    }
    queue_.enqueueNDRangeKernel(
        kernel, nd_range(range.dimensions, range.offset), nd_range(range.dimensions, range.global),
        nd_range(range.dimensions, range.local), nullptr, &queued_.emplace_back());
  } catch (const cl::Error& error) {
    throw failed_launch(explain_launch_error(error.err()));
  }
}

// PoCL compiles for each launch shape, between submitting and running. Others have finished by
// now, and need not ever report that a launch is running.
void Executor::await_start() {
  queue_.flush();
  if (!is_pocl(device_)) return;
  while (status_of(queued_.back()) > CL_RUNNING) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

Batch Executor::finish(const std::function<void()>& after_each) {
  const std::vector<cl::Event> events = std::exchange(queued_, {});
  Batch batch;
  try {
    queue_.flush();
    for (const cl::Event& event : events) {
      await_end(event);
      after_each();
    }
    batch.clocks.host = seconds_since(first_queued_);
    if (clock_gauge_) batch.rate = clock_gauge_();
    batch.clocks.device = seconds_spanning(events.at(0), events.back());
    for (const cl::Event& event : events) batch.seconds.push_back(seconds_spanning(event, event));
  } catch (const cl::Error& error) {
    throw failed_launch(explain_launch_error(error.err()));
  }
  return batch;
}

}  // namespace toofast::opencl
