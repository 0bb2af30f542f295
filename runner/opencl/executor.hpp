#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "runner/hardware.hpp"
#include "runner/opencl/api.hpp"
#include "runner/protocol.hpp"

namespace toofast::opencl {

/// An open device, with its kernels and buffers. Failures are `cl::Error` and `InputError`; those
/// of a launch are `DeviceFailure`.
class Executor {
 public:
  explicit Executor(const cl::Device& device);

  const cl::Device& device() const { return device_; }
  const cl::Context& context() const { return context_; }
  /// Drops the kernels and buffers, and keeps the programs, which are slow to build.
  void clear();
  void build_kernel(const Source& source, const std::string& name);
  void create_buffer(const Buffer& buffer, uint64_t seed);
  void read_buffer(size_t index, int file, uint64_t offset);
  void keep_buffer(size_t index);
  double time_copy(size_t index, bool upload);
  /// Queues the copies that put the kept buffers back.
  void restore_buffers();
  void enqueue(const Launch& launch);
  /// Returns when the last launch is past the compiler.
  void await_start();
  /// Waits for each queued launch in turn, and returns their times.
  Batch finish(const std::function<void()>& after_each);

 private:
  struct Allocation {
    cl::Buffer memory;
    size_t bytes;  ///< may be 0, which `memory` may not
    bool zero_copy;
    std::optional<cl::Buffer> kept;
  };

  double time_mapping(const Allocation& buffer, bool upload);
  void set_arguments(cl::Kernel& kernel, const Launch& launch);
  void check_fit(const cl::Kernel& kernel, const Launch& launch) const;

  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  ClockGauge clock_gauge_;
  std::vector<std::pair<Source, cl::Program>> programs_;
  std::vector<cl::Kernel> kernels_;
  std::vector<Allocation> buffers_;
  std::vector<cl::Event> queued_;
  std::chrono::steady_clock::time_point first_queued_;
};

}  // namespace toofast::opencl
