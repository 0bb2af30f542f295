#include <unistd.h>

#include <string>
#include <vector>

#include "cli/commands.hpp"

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  // All output is flushed by now, and LLVM's static destructors would only cost time.
  _exit(static_cast<int>(toofast::obey(words)));
}
