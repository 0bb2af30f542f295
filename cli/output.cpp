#include "cli/output.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "cli/terminal.hpp"

namespace toofast {

void check_writable(const std::filesystem::path& file, std::string_view flag) {
  if (file.empty()) throw InputError("{}: the file's name is empty", flag);
  std::error_code unreadable;  // which `access` then explains
  const std::filesystem::file_status status = std::filesystem::status(file, unreadable);
  if (is_directory(status)) throw InputError("{}: {} is a directory", flag, file.string());
  const std::filesystem::path probe = exists(status) ? file : file.parent_path() / ".";
  if (access(probe.c_str(), W_OK) != 0) {
    throw InputError("{}: cannot write {}: {}", flag, file.string(), std::strerror(errno));
  }
}

Output::Output(const OutputSettings& settings) {
  std::optional<Format> format;
  if (settings.format) format = settings.format->read(format_named);
  if (settings.files.empty() && format) printed_ = *format;
  for (const std::filesystem::path& file : settings.files) {
    if (file == "-" || file == "/dev/stdout") {
      printed_ = format.value_or(Format::Text);
    } else {
      check_writable(file, "-o");
      files_.push_back({file, format ? *format : format_for(file)});
    }
  }
}

void Output::write(const std::function<std::string(Format, bool colour)>& render) const {
  // Files first: a reader that closes our pipe early, as `head` does, must not cost them.
  for (const File& file : files_) write_file(file.path, render(file.format, false));
  print_whole(render(printed_, wants_colour(STDOUT_FILENO)));
}

void print_whole(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw InputError("cannot write to the standard output: {}", std::strerror(errno));
  }
}

}  // namespace toofast
