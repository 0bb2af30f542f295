#include "runner/watch/recording.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <functional>

#include "model/errors.hpp"
#include "model/installation.hpp"
#include "runner/watch/channel.hpp"
#include "runner/watch/journal.hpp"
#include "runner/watch/reader.hpp"
#include "runner/watch/stragglers.hpp"

namespace toofast {
namespace {

constexpr const char* kLibrary = "libtoofast-watch.so";
/// How soon we notice that the program has ended.
constexpr int kPollMilliseconds = 10;
/// More than it takes to empty a pipe or a terminal.
constexpr int kReadsToDrain = 64;
/// A helper process ends by itself soon after the program; a server never does.
constexpr std::chrono::seconds kStragglersGrace{1};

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

volatile sig_atomic_t watched_process = 0;

/// While the program runs, a request to stop is meant for it, and we report what was seen.
class SignalRelay {
 public:
  explicit SignalRelay(pid_t process) {
    watched_process = process;
    // A terminal sends its signals to the program too.
    const auto relay = [](int signal) {
      if (watched_process != 0) kill(watched_process, signal);
    };
    previous_ = {{SIGINT, std::signal(SIGINT, SIG_IGN)},
                 {SIGPIPE, std::signal(SIGPIPE, SIG_IGN)},
                 {SIGHUP, std::signal(SIGHUP, relay)},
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
  // Python would keep what it prints to itself, so that a log's stamps look like a stopwatch.
  setenv("PYTHONUNBUFFERED", "1", 0);
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execvp(words[0], words.data());
  const int error = errno;
  std::ignore = write(errors, &error, sizeof error);
  _exit(1);
}

/// Copies what one read gives. At the end, or once nobody takes our output, it closes the channel,
/// so that the program learns of that as it would without us.
void copy_output(Channel& from, int to, std::string& kept) {
  std::array<char, 65536> block{};
  const ssize_t count = TEMP_FAILURE_RETRY(read(from.reading_end(), block.data(), block.size()));
  if (count <= 0) return from.close();
  kept.append(block.data(), std::min<size_t>(count, kMaxOutputBytes - kept.size()));
  for (ssize_t done = 0; done < count;) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(to, block.data() + done, count - done));
    if (written < 0) return from.close();
    done += written;
  }
}

void relay_output(const std::function<bool()>& goes_on, Channel& from, int to, std::string& kept) {
  const auto has_output = [&](int milliseconds) {
    pollfd watched{.fd = from.reading_end(), .events = POLLIN};
    return poll(&watched, 1, milliseconds) > 0;
  };
  while (goes_on()) {
    if (has_output(kPollMilliseconds)) copy_output(from, to, kept);
  }
  // Whoever still runs may write for ever.
  for (int reads = 0; reads < kReadsToDrain && has_output(0); reads++) copy_output(from, to, kept);
}

}  // namespace

Recording record_program(const std::vector<std::string>& command, int output) {
  if (command.empty()) throw InputError("there is no program to watch");
  const auto library = helper_program(kLibrary);
  if (!std::filesystem::exists(library)) throw DriverError("{} is missing", library.string());
  Recording recording{.folder = private_folder()};
  // LD_PRELOAD cannot hold a path with a space or a colon, which an installation's may have.
  std::filesystem::create_symlink(library, *recording.folder / kLibrary);

  Channel printed(output);
  Channel errors;
  std::signal(SIGCHLD, SIG_DFL);  // if our caller ignores it, no status could be waited for
  const Stragglers stragglers;
  const pid_t parent = getpid();
  const pid_t process = fork();
  if (process < 0) throw DriverError("cannot start {}: {}", command[0], std::strerror(errno));
  if (process == 0)
    become_program(command, *recording.folder, parent, printed.writing_end(), errors.writing_end());
  int status = 0;
  {
    const SignalRelay relay(process);
    const auto runs = [&] { return waitpid(process, &status, WNOHANG) == 0; };
    relay_output(runs, printed, output, recording.output);
    watched_process = 0;
    const auto deadline = std::chrono::steady_clock::now() + kStragglersGrace;
    const auto linger = [&] {
      return stragglers.remain() && std::chrono::steady_clock::now() < deadline;
    };
    relay_output(linger, printed, output, recording.output);
    recording.stragglers = stragglers.end();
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
