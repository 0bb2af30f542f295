#include "formats/pen.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formats/writers.hpp"

namespace toofast {

std::string printable(std::string_view text) {
  std::string shown;
  for (size_t i = 0; i < text.size(); i++) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool c1_control = byte == 0xC2 && i + 1 < text.size() && (text[i + 1] & 0xE0) == 0x80;
    if (byte == '\t') {
      shown += "    ";
    } else if (byte == '\n' || byte == '\r') {
      shown += ' ';
    } else if (byte < ' ' || byte == 0x7F || c1_control) {
      shown += "\uFFFD";
      i += c1_control;
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string without_controls(std::string_view text) {
  const std::string valid = valid_utf8(text);
  std::string shown;
  for (std::string_view rest = valid; !rest.empty();) {
    const auto byte = static_cast<unsigned char>(rest.front());
    const bool control = byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r';
    const bool no_character = rest.starts_with("\uFFFE") || rest.starts_with("\uFFFF");
    shown += control || no_character ? "\uFFFD" : rest.substr(0, 1);
    rest.remove_prefix(no_character ? 3 : 1);
  }
  return shown;
}

size_t columns_of(std::string_view text) {
  return std::ranges::count_if(printable(text), [](char c) { return (c & 0xC0) != 0x80; });
}

Pen& Pen::write(std::string_view text, Ink ink) {
  static constexpr std::array kCodes{"", "1", "1;31", "1;33", "1;32", "1;36", "1;34"};
  if (colour_ && ink != Ink::Plain && !text.empty()) {
    text_ += fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<size_t>(ink)), printable(text));
  } else {
    text_ += printable(text);
  }
  return *this;
}

Pen& Pen::spaces(size_t count) {
  text_.append(count, ' ');
  return *this;
}

void Pen::end_line() {
  text_.erase(text_.find_last_not_of(' ') + 1);
  text_ += '\n';
}

}  // namespace toofast
