#include "runner/watch/stragglers.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iterator>

namespace toofast {
namespace {

std::set<pid_t> our_children() {
  std::ifstream list("/proc/thread-self/children");
  return {std::istream_iterator<pid_t>(list), {}};
}

}  // namespace

Stragglers::Stragglers() : inherited_(our_children()) { prctl(PR_SET_CHILD_SUBREAPER, 1); }

std::set<pid_t> Stragglers::running() const {
  std::set<pid_t> children = our_children();
  // The children of one that has just ended are ours by now, but were not on the list.
  for (;; children = our_children()) {
    std::erase_if(children, [&](pid_t child) { return inherited_.contains(child); });
    const auto has_ended = [](pid_t child) { return waitpid(child, nullptr, WNOHANG) != 0; };
    if (std::erase_if(children, has_ended) == 0) return children;
  }
}

bool Stragglers::remain() const { return !running().empty(); }

unsigned Stragglers::end() const {
  for (unsigned ended = 0;;) {
    const unsigned before = ended;
    for (const pid_t child : running()) {
      if (kill(child, SIGKILL) != 0) continue;  // it became another user's
      TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
      ++ended;
    }
    if (ended == before) return ended;
  }
}

}  // namespace toofast
