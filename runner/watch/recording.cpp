#include "runner/watch/recording.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "model/errors.hpp"
#include "model/installation.hpp"
#include "runner/watch/journal.hpp"
#include "runner/watch/reader.hpp"

namespace toofast {
namespace {

constexpr const char* kLibrary = "libtoofast-watch.so";
/// How soon we notice that the program has ended while a child of its holds the pipe open.
constexpr int kPollMilliseconds = 50;

std::shared_ptr<const std::filesystem::path> private_folder() {
  std::string name =
      std::filesystem::absolute(std::filesystem::temp_directory_path()) / "toofast-watch-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw DriverError("cannot create {}: {}", name, std::strerror(errno));
  return {new std::filesystem::path(name), [](const std::filesystem::path* folder) {
            std::error_code ignored;
            std::filesystem::remove_all(*folder, ignored);
            delete folder;
          }};
}

struct Pipe {
  Pipe() {
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
      throw DriverError("cannot create a pipe: {}", std::strerror(errno));
  }
  Pipe(const Pipe&) = delete;
  ~Pipe() {
    for (const int end : ends) close(end);
  }
  /// Closes our copy of the end that the child writes to.
  int reading_end() {
    close(std::exchange(ends[1], -1));
    return ends[0];
  }
  std::array<int, 2> ends{};
};

volatile sig_atomic_t watched_process = 0;

/// While the program runs, a request to stop is meant for it, and we report what was seen.
class SignalRelay {
 public:
  explicit SignalRelay(pid_t process) {
    watched_process = process;
    // A terminal sends its signals to the program too.
    const auto relay = [](int signal) { kill(watched_process, signal); };
    previous_ = {{SIGINT, std::signal(SIGINT, SIG_IGN)},
                 {SIGPIPE, std::signal(SIGPIPE, SIG_IGN)},
                 {SIGTERM, std::signal(SIGTERM, relay)}};
  }
  SignalRelay(const SignalRelay&) = delete;
  ~SignalRelay() {
    for (const auto& [signal, handler] : previous_) std::signal(signal, handler);
  }

 private:
  std::vector<std::pair<int, void (*)(int)>> previous_;
};

void prepend_to_variable(const char* name, std::string value) {
  if (const char* old = std::getenv(name)) value += std::string(":") + old;
  setenv(name, value.c_str(), 1);
}

[[noreturn]] void become_program(std::vector<std::string> command,
                                 const std::filesystem::path& folder, pid_t parent, int output,
                                 int errors) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  dup2(output, STDOUT_FILENO);
  setenv(journal::kFolderVariable, folder.c_str(), 1);
  prepend_to_variable("LD_PRELOAD", folder / kLibrary);
  // AddressSanitizer would refuse to start behind another library.
  prepend_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
  setenv("PYOPENCL_NO_CACHE", "1", 1);
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execvp(words[0], words.data());
  const int error = errno;
  std::ignore = write(errors, &error, sizeof error);
  _exit(1);
}

/// Copies what one read gives; false at the end.
bool copy_output(int from, int to, std::string& kept) {
  std::array<char, 65536> block{};
  const ssize_t count = TEMP_FAILURE_RETRY(read(from, block.data(), block.size()));
  if (count <= 0) return false;
  kept.append(block.data(), std::min<size_t>(count, kMaxOutputBytes - kept.size()));
  for (ssize_t done = 0; done < count;) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(to, block.data() + done, count - done));
    if (written < 0) break;
    done += written;
  }
  return true;
}

/// Returns the process's wait status.
int relay_output(pid_t process, int from, int to, std::string& kept) {
  int status = 0;
  pollfd watched{.fd = from, .events = POLLIN};
  while (waitpid(process, &status, WNOHANG) == 0) {
    if (poll(&watched, 1, kPollMilliseconds) > 0 && !copy_output(from, to, kept)) {
      TEMP_FAILURE_RETRY(waitpid(process, &status, 0));
      return status;
    }
  }
  while (poll(&watched, 1, 0) > 0 && copy_output(from, to, kept)) {
  }
  return status;
}

}  // namespace

Recording record_program(const std::vector<std::string>& command, int output) {
  if (command.empty()) throw InputError("there is no program to watch");
  const auto library = helper_program(kLibrary);
  if (!std::filesystem::exists(library)) throw DriverError("{} is missing", library.string());
  Recording recording{.folder = private_folder()};
  // LD_PRELOAD cannot hold a path with a space or a colon, which an installation's may have.
  std::filesystem::create_symlink(library, *recording.folder / kLibrary);

  Pipe printed;
  Pipe errors;
  const pid_t parent = getpid();
  const pid_t process = fork();
  if (process < 0) throw DriverError("cannot start {}: {}", command[0], std::strerror(errno));
  if (process == 0)
    become_program(command, *recording.folder, parent, printed.ends[1], errors.ends[1]);
  int status = 0;
  {
    const SignalRelay relay(process);
    status = relay_output(process, printed.reading_end(), output, recording.output);
  }
  if (int error = 0; read(errors.reading_end(), &error, sizeof error) > 0) {
    throw InputError("cannot start {}: {}", command[0], std::strerror(error));
  }
  if (WIFSIGNALED(status)) recording.signal = WTERMSIG(status);
  if (WIFEXITED(status)) recording.exit_status = WEXITSTATUS(status);
  read_journals(*recording.folder, recording);
  return recording;
}

}  // namespace toofast
