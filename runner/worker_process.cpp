#include "runner/worker_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cmath>
#include <csignal>
#include <cstring>

#include "model/errors.hpp"
#include "runner/protocol.hpp"

namespace toofast {
namespace {

/// Enough for an assertion or a loader's complaint, and not a screenful.
constexpr off_t kLastWordsBytes = 600;

int checked_start(int result, const std::filesystem::path& program) {
  if (result < 0) throw DriverError("cannot start {}: {}", program.string(), std::strerror(errno));
  return result;
}

[[noreturn]] void become_worker(const char* program, pid_t parent, int socket, int memory,
                                int log) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  // A kernel that crashes is a finding; a dump of all its buffers would only delay the report.
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  // Moved out of the way first, since any may have a number that is about to be taken.
  socket = fcntl(socket, F_DUPFD_CLOEXEC, protocol::kWorkerMemory + 1);
  memory = fcntl(memory, F_DUPFD_CLOEXEC, protocol::kWorkerMemory + 1);
  dup2(log, STDERR_FILENO);
  dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
  dup2(socket, protocol::kWorkerSocket);
  dup2(memory, protocol::kWorkerMemory);
  execl(program, program, nullptr);
  _exit(1);
}

}  // namespace

WorkerProcess::WorkerProcess(const std::filesystem::path& program) {
  checked_start(access(program.c_str(), X_OK), program);
  std::array<int, 2> ends{};
  checked_start(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), program);
  socket_ = ends[0];
  log_ = checked_start(memfd_create("worker-stderr", MFD_CLOEXEC), program);
  memory_ = checked_start(memfd_create("worker-buffers", MFD_CLOEXEC), program);
  const pid_t parent = getpid();
  pid_ = checked_start(fork(), program);
  if (pid_ == 0) become_worker(program.c_str(), parent, ends[1], memory_, log_);
  close(ends[1]);
}

WorkerProcess::~WorkerProcess() {
  stop();
  close(socket_);
  close(log_);
  close(memory_);
}

bool WorkerProcess::speaks_within(double seconds) const {
  pollfd watched{.fd = socket_, .events = POLLIN};
  const auto milliseconds = static_cast<int>(std::min<double>(std::ceil(seconds * 1e3), INT_MAX));
  return TEMP_FAILURE_RETRY(poll(&watched, 1, milliseconds)) > 0;
}

int WorkerProcess::stop() {
  if (pid_ != 0) {
    kill(pid_, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(pid_, &status_, 0));
    pid_ = 0;
  }
  return status_;
}

std::string WorkerProcess::last_words() const {
  std::string words(kLastWordsBytes, '\0');
  const off_t start = std::max<off_t>(0, lseek(log_, 0, SEEK_END) - kLastWordsBytes);
  words.resize(std::max<ssize_t>(0, pread(log_, words.data(), words.size(), start)));
  words.erase(words.find_last_not_of(" \n") + 1);
  return words;
}

}  // namespace toofast
