#include "shell/expand/patterns.h"

#include <array>

#include "shell/expand/expand.h"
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

namespace {

Pattern Compile(Shell& shell, std::string_view text, PatternOptions options) {
  constexpr size_t kLongestKept = 256;
  if (text.size() > kLongestKept || shell.loop_depth + shell.function_depth == 0) {
    return Pattern(text, options);
  }
  auto& entries = shell.variables.patterns.entries;
  if (entries == nullptr) entries = std::make_shared<PatternCache::Entries>();
  auto& entry = entries->slots[syntax::HashName(text) % entries->slots.size()];
  if (entry.text != text || entry.options.extended != options.extended ||
      entry.options.ignore_case != options.ignore_case) {
    entry = {std::string(text), options, Pattern(text, options)};
  }
  return entry.pattern;
}

}  // namespace

Pattern CompilePattern(Shell& shell, const syntax::Word& word, PatternOptions options) {
  if (word.is_constant && !word.has_quotes && !word.has_tilde) {
    return Compile(shell, word.value, options);
  }
  return Compile(shell, ExpandToPattern(shell, word), options);
}

}  // namespace shunt::shell
