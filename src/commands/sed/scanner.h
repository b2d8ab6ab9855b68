#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "commands/sed/script.h"

namespace shunt::commands::sed {

// Reads the words of one source, and knows where it is for error messages.
class Scanner {
 public:
  static constexpr int kEnd = -1;

  // `ordinal` counts the -e options.
  Scanner(const Source& source, std::size_t ordinal) : source_(source), ordinal_(ordinal) {}

  int Peek() const { return at_ < text().size() ? static_cast<unsigned char>(text()[at_]) : kEnd; }
  int Next() { return at_ < text().size() ? static_cast<unsigned char>(text()[at_++]) : kEnd; }
  bool Take(char wanted);
  // Skips blanks, and returns what follows them.
  int PeekPastBlanks();

  std::uint64_t TakeNumber();
  std::string TakeLabel();
  std::string TakeRestOfLine();
  // Up to `delimiter`, which is taken too. Nothing if the line ends first.
  std::optional<std::string> TakeDelimited(int delimiter, bool is_regex);
  // The lines of a, i, c or e. False if a last backslash carries them into the next source.
  bool TakeText(std::string& raw);
  void EndStatement();

  // As "-e expression #1, char 5" or "file x line 2".
  std::string Position() const;
  std::string PositionOfBlock() const;
  [[noreturn]] void Fail(std::string_view message) const;

 private:
  const std::string& text() const { return source_.text; }
  bool TakeBracket(std::string& pattern);

  const Source& source_;
  const std::size_t ordinal_;
  std::size_t at_ = 0;
};

// Turns escapes into their bytes. Any other backslash is dropped if `strips`, else kept.
std::string Unescape(std::string_view raw, bool strips);

}  // namespace shunt::commands::sed
