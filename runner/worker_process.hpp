#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>

namespace toofast {

/// A child that we talk to over a socket. The kernel kills it when the thread that started it
/// ends, however that happens.
class WorkerProcess {
 public:
  explicit WorkerProcess(const std::filesystem::path& program);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  int socket() const { return socket_; }
  /// A file in memory, which it has as `kWorkerMemory`.
  int memory() const { return memory_; }
  bool speaks_within(double seconds) const;
  /// Kills it, if it still lives, and returns its status as `waitpid` gives it.
  int stop();
  /// The end of what it wrote to stderr.
  std::string last_words() const;

 private:
  pid_t pid_ = 0;
  int status_ = 0;
  int socket_ = -1;
  int log_ = -1;
  int memory_ = -1;
};

}  // namespace toofast
