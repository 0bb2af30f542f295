#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace toofast {

enum class Ink : uint8_t { Plain, Bold, Red, Yellow, Green, Cyan, Blue };

/// Text that cannot steer a terminal: tabs become spaces, and control characters U+FFFD.
std::string printable(std::string_view text);

/// Valid UTF-8 that keeps its tabs and lines. Other control characters, and U+FFFE and U+FFFF,
/// become U+FFFD: XML 1.0 has no form for them, not even an escaped one.
std::string without_controls(std::string_view text);

/// The columns that UTF-8 text takes, at one for each character.
size_t columns_of(std::string_view text);

/// Builds a text report. All that it is given is made printable, so users' text stays text.
class Pen {
 public:
  explicit Pen(bool colour) : colour_(colour) {}

  Pen& write(std::string_view text, Ink ink = Ink::Plain);
  Pen& spaces(size_t count);
  /// Drops trailing spaces.
  void end_line();
  const std::string& text() const { return text_; }

 private:
  bool colour_;
  std::string text_;
};

}  // namespace toofast
