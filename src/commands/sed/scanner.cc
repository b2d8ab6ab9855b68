#include "commands/sed/scanner.h"

#include <utility>

#include "base/regex/escapes.h"
#include "base/text/scan.h"
#include "base/text/text.h"
#include "toolkit/context.h"

namespace shunt::commands::sed {

bool Scanner::Take(char wanted) {
  if (Peek() != static_cast<unsigned char>(wanted)) return false;
  ++at_;
  return true;
}

int Scanner::PeekPastBlanks() {
  while (Peek() == ' ' || Peek() == '\t') ++at_;
  return Peek();
}

std::uint64_t Scanner::TakeNumber() {
  constexpr std::uint64_t kMost = INT64_MAX / 10;
  std::uint64_t number = 0;
  while (IsDigit(static_cast<char>(Peek()))) number = std::min(number, kMost) * 10 + (Next() - '0');
  return number;
}

std::string Scanner::TakeLabel() {
  PeekPastBlanks();
  const std::size_t end = std::min(text().find_first_of("\n \t;}#", at_), text().size());
  const std::size_t start = std::exchange(at_, end);
  return text().substr(start, end - start);
}

std::string Scanner::TakeRestOfLine() {
  std::string line;
  for (int next = Next(); next != kEnd && next != '\n'; next = Next())
    line += static_cast<char>(next);
  return line;
}

// Inside brackets, the delimiter and the backslash are ordinary.
bool Scanner::TakeBracket(std::string& pattern) {
  const std::size_t start = at_;
  Take('^');
  Take(']');
  while (!Take(']')) {
    if (Peek() == kEnd || Peek() == '\n') return false;
    if (Next() != '[' || (Peek() != ':' && Peek() != '.' && Peek() != '=')) continue;
    const std::size_t end = text().find(std::string{text()[at_], ']'}, at_ + 1);
    at_ = std::min(end, text().find('\n', at_));
    at_ = at_ == end && end != std::string::npos ? end + 2 : std::min(at_, text().size());
  }
  pattern += text().substr(start, at_ - start);
  return true;
}

std::optional<std::string> Scanner::TakeDelimited(int delimiter, bool is_regex) {
  if (delimiter >= 0x80) Fail("delimiter character is not a single-byte character");
  std::string part;
  while (Peek() != kEnd && (Peek() != '\n' || delimiter == '\n')) {
    int next = Next();
    if (next == delimiter) return part;
    if (next == '[' && is_regex) {
      part += '[';
      if (!TakeBracket(part)) break;
      continue;
    }
    if (next == '\\') {
      next = Next();
      if (next == kEnd) break;
      if (next != '\n' && (next != delimiter || (!is_regex && next == '&'))) part += '\\';
    }
    part += static_cast<char>(next);
  }
  return std::nullopt;
}

bool Scanner::TakeText(std::string& raw) {
  for (int next = Next(); next != kEnd && next != '\n'; next = Next()) {
    if (next == '\\' && Peek() == kEnd) {
      raw += '\n';
      return false;
    }
    raw += static_cast<char>(next);
    if (next == '\\') raw += static_cast<char>(Next());
  }
  raw += '\n';
  return true;
}

void Scanner::EndStatement() {
  const int next = PeekPastBlanks();
  if (next == '}' || next == '#') return;
  Next();
  if (next != kEnd && next != '\n' && next != ';') Fail("extra characters after command");
}

std::string Scanner::Position() const {
  if (!source_.file) return fmt::format("-e expression #{}, char {}", ordinal_, at_);
  const std::size_t line = CountByte(std::string_view(text()).substr(0, at_), '\n') + 1;
  return fmt::format("file {} line {}", *source_.file, line);
}

std::string Scanner::PositionOfBlock() const {
  return source_.file ? Position() : Scanner(source_, ordinal_).Position();
}

void Scanner::Fail(std::string_view message) const { Die("{}: {}", Position(), message); }

std::string Unescape(std::string_view raw, bool strips) {
  std::string text;
  while (!raw.empty()) {
    if (raw.starts_with('\\') && raw.size() > 1) {
      raw.remove_prefix(1);
      if (const std::optional<char> byte = regex::TakeSedEscape(raw)) {
        text += *byte;
        continue;
      }
      if (!strips && !raw.starts_with('\\')) text += '\\';
    }
    text += raw.front();
    raw.remove_prefix(1);
  }
  return text;
}

}  // namespace shunt::commands::sed
