#include "commands/process/split_string.h"

#include <algorithm>

#include "base/text/text.h"
#include "toolkit/context.h"

namespace shunt::commands {
namespace {

class Splitter {
 public:
  Splitter(std::string_view text, const Environment& env) : rest_(text), env_(env) {}

  std::vector<std::string> Split() && {
    while (!rest_.empty()) Step();
    if (quote_ != 0) Die("no terminating quote in -S string");
    return std::move(words_);
  }

 private:
  char Take() {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    return c;
  }

  void Append(std::string_view text) {
    if (!std::exchange(in_word_, true)) words_.emplace_back();
    charge_.Add(text.size());
    words_.back() += text;
  }

  void Step() {
    const char c = Take();
    if ((c == '\'' || c == '"') && (quote_ == 0 || quote_ == c)) {
      quote_ = quote_ == 0 ? c : '\0';
      Append("");
    } else if (IsSpace(c) && quote_ == 0) {
      in_word_ = false;
    } else if (c == '#' && !in_word_) {
      rest_ = {};
    } else if (c == '\\' &&
               (quote_ != '\'' || rest_.starts_with('\\') || rest_.starts_with('\''))) {
      TakeEscape();
    } else if (c == '$' && quote_ != '\'') {
      TakeVariable();
    } else {
      Append({&c, 1});
    }
  }

  void TakeEscape() {
    constexpr std::string_view kLetters = "\"#$'\\fnrtv_";
    constexpr std::string_view kValues = "\"#$'\\\f\n\r\t\v ";
    if (rest_.empty()) Die("invalid backslash at end of string in -S");
    const char letter = Take();
    if (letter == '_' && quote_ == 0) {
      in_word_ = false;
    } else if (letter == 'c') {
      if (quote_ != 0) Die("'\\c' must not appear in double-quoted -S string");
      rest_ = {};
    } else if (kLetters.contains(letter)) {
      Append(kValues.substr(kLetters.find(letter), 1));
    } else {
      Die("invalid sequence '\\{}' in -S", letter);
    }
  }

  void TakeVariable() {
    const std::size_t close = rest_.find('}');
    const bool is_braced = rest_.starts_with('{') && close != std::string_view::npos;
    const std::string_view name = is_braced ? rest_.substr(1, close - 1) : "";
    if (name.empty() || IsDigit(name.front()) ||
        !std::ranges::all_of(name, [](char c) { return IsAlnum(c) || c == '_'; })) {
      Die("only ${{VARNAME}} expansion is supported, error at: ${}", rest_);
    }
    if (const std::optional<std::string_view> value = env_.Get(name)) Append(*value);
    rest_.remove_prefix(close + 1);
  }

  std::string_view rest_;
  const Environment& env_;
  std::vector<std::string> words_;
  MemoryCharge charge_;
  char quote_ = 0;
  bool in_word_ = false;
};

}  // namespace

std::vector<std::string> SplitString(std::string_view text, const Environment& env) {
  return Splitter(text, env).Split();
}

}  // namespace shunt::commands
