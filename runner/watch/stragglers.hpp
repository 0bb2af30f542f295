#pragma once

#include <sys/types.h>

#include <set>

namespace toofast {

/// The processes that a program leaves running. From its construction on, they fall to us.
class Stragglers {
 public:
  Stragglers();

  /// Whether any still runs.
  bool remain() const;
  /// Kills them and their own children, and returns how many those were.
  unsigned end() const;

 private:
  std::set<pid_t> running() const;

  std::set<pid_t> inherited_;  ///< from the shell that became us, and so not the program's
};

}  // namespace toofast
