// The worker that speaks OpenCL. It links no LLVM, since a driver may bring its own.
#include <sys/stat.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "model/errors.hpp"
#include "runner/opencl/devices.hpp"
#include "runner/opencl/drivers.hpp"
#include "runner/opencl/executor.hpp"
#include "runner/opencl/program.hpp"
#include "runner/protocol.hpp"

namespace toofast::opencl {
namespace {

using namespace protocol;

class Server {
 public:
  Reply operator()(const ListDevices& /*request*/) const {
    Devices reply;
    for (const cl::Device& device : all_devices()) {
      reply.devices.push_back(describe(device, reply.devices.size()));
    }
    return reply;
  }
  Reply operator()(const Open& request) {
    const cl::Device device = all_devices().at(request.device);
    if (executor_ && executor_->device()() == device()) {
      executor_->clear();
    } else {
      executor_.emplace(device);
    }
    return Done{};
  }
  Reply operator()(const BuildKernel& request) {
    executor_.value().build_kernel(request.source, request.name);
    return Done{};
  }
  Reply operator()(const CreateBuffer& request) {
    executor_.value().create_buffer(request.buffer, request.seed);
    return Done{};
  }
  Reply operator()(const ReadBuffer& request) {
    executor_.value().read_buffer(request.buffer, kWorkerMemory, request.offset);
    return Done{};
  }
  Reply operator()(const KeepBuffer& request) {
    executor_.value().keep_buffer(request.buffer);
    return Done{};
  }
  Reply operator()(const Start& request) {
    executor_.value().enqueue(request.launch);
    executor_->await_start();
    return Done{};
  }
  Reply operator()(const Run& request) {
    auto reported = std::chrono::steady_clock::now();
    const auto report_progress = [&] {
      const auto now = std::chrono::steady_clock::now();
      if (now - reported < std::chrono::duration<double>(kProgressSeconds)) return;
      send(kWorkerSocket, Progress{});
      reported = now;
    };
    for (unsigned round = 0; round < request.rounds; ++round) {
      executor_.value().restore_buffers();
      for (const Launch& launch : request.launches) {
        executor_.value().enqueue(launch);  // blocks while the driver's queue is full
        report_progress();
      }
    }
    return executor_.value().finish(report_progress);
  }
  Reply operator()(const TimeCopy& request) {
    return Seconds{executor_.value().time_copy(request.buffer, request.upload)};
  }
  Reply operator()(const BuildPtx& request) {
    return Ptx{build_ptx(executor_.value().context(), executor_.value().device(), request.source)};
  }

 private:
  std::optional<Executor> executor_;
};

Reply answer(Server& server, const Request& request) {
  try {
    return std::visit(server, request);
  } catch (const DeviceFailure& failure) {
    return Refusal{Refusal::Blame::Launch, failure.detail};
  } catch (const InputError& error) {
    return Refusal{Refusal::Blame::Input, error.what()};
  } catch (const cl::Error& error) {
    return Refusal{Refusal::Blame::Driver,
                   fmt::format("{} returned {}", error.what(), error_name(error.err()))};
  } catch (const std::exception& error) {
    return Refusal{Refusal::Blame::Driver, error.what()};
  }
}

int serve() {
  struct stat socket{};
  if (fstat(kWorkerSocket, &socket) != 0 || !S_ISSOCK(socket.st_mode)) {
    std::fputs("This is a part of toofast, which starts it when it needs a device.\n", stderr);
    return 2;
  }
  load_drivers();
  Server server;
  while (const std::optional<Request> request = receive_request(kWorkerSocket)) {
    send(kWorkerSocket, answer(server, *request));
  }
  std::_Exit(0);  // a driver's teardown would wait for launches that nobody wants any more
}

}  // namespace
}  // namespace toofast::opencl

int main() { return toofast::opencl::serve(); }  // NOLINT(bugprone-exception-escape)
