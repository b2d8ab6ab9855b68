#include "shell/expand/patterns.h"

#include <array>

#include "base/text/unicode.h"
#include "shell/shell.h"

namespace shunt::shell {

struct PatternCache::Entries {
  struct Entry {
    std::string text;
    PatternOptions options;
    Pattern pattern{""};
  };

  std::array<Entry, 32> slots;
};

// In a private use area, where no character has a case or belongs to a class of letters.
constexpr char32_t kWidenedBase = 0xE000;

namespace {

// Null if it is not worth keeping.
const Pattern* FindKept(Shell& shell, std::string_view text, PatternOptions options) {
  constexpr size_t kLongestKept = 256;
  if (text.size() > kLongestKept || shell.loop_depth + shell.function_depth == 0) return nullptr;
  auto& entries = shell.variables.patterns.entries;
  if (entries == nullptr) entries = std::make_shared<PatternCache::Entries>();
  auto& entry = entries->slots[syntax::HashName(text) % entries->slots.size()];
  if (entry.text != text || entry.options.extended != options.extended ||
      entry.options.ignore_case != options.ignore_case) {
    entry = {std::string(text), options, Pattern(text, options)};
  }
  return &entry.pattern;
}

}  // namespace

Pattern CompilePattern(Shell& shell, std::string_view text, PatternOptions options) {
  const Pattern* const kept = FindKept(shell, text, options);
  return kept != nullptr ? *kept : Pattern(text, options);
}

bool MatchesGlob(Shell& shell, std::string_view text, PatternOptions options,
                 std::string_view subject) {
  const Pattern* const kept = FindKept(shell, text, options);
  return kept != nullptr ? kept->Matches(subject) : Pattern(text, options).Matches(subject);
}

bool NeedsWidening(Shell& shell, std::string_view text) {
  return !IsAscii(text) && UsesBytes(shell);
}

std::string Widen(std::string_view bytes) {
  RequireMemory(3 * bytes.size());
  std::string text;
  for (const unsigned char byte : bytes) AppendRune(text, byte < 0x80 ? byte : kWidenedBase + byte);
  return text;
}

std::string Narrow(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    const Rune rune = DecodeRune(text);
    bytes += static_cast<char>(rune.code % 256);
    text.remove_prefix(rune.size);
  }
  return bytes;
}

}  // namespace shunt::shell
