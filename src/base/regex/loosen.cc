#include "base/regex/loosen.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/regex/regex.h"
#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt::regex {
namespace {

// Keeps the text and the structure of a valid pattern. Any set becomes a dot, and a condition
// nothing. Each method is false for what it does not know.
class Loosener {
 public:
  Loosener(std::string_view pattern, LooseScope scope)
      : rest_(pattern), scope_(scope), dot_is_any_(Take("(?s)")) {}

  // Passes over a start that matches only blanks, if it may hold a newline. False if there is none.
  bool SkipBlanks() {
    Loosener ahead = *this;
    bool has_newline = false;
    for (bool is_wide = false; (is_wide = ahead.Take("\\s") || ahead.Take("\\n")) ||
                               ahead.Take(" ") || ahead.Take("^");) {
      has_newline |= is_wide;
      while (ahead.Take("*") || ahead.Take("+") || ahead.Take("?")) {
      }
    }
    if (!has_newline || ahead.rest_.starts_with('{')) return false;
    rest_ = ahead.rest_;
    return true;
  }

  // Passes over the first lines of the pattern while those have no text, and returns their number.
  std::size_t SkipLinesWithoutText() {
    std::size_t count = 0;
    for (Loosener ahead = *this;
         !ahead.rest_.empty() && !ahead.has_text_ && !ahead.first_line_end_;) {
      if (!ahead.looks_around_.empty() || !ahead.Take("\\n")) {
        if (!ahead.TakeItem()) break;
      } else if (ahead.rest_.find_first_of("*+?{") == 0) {
        break;
      } else {
        ++count;
        rest_ = ahead.rest_;
        ahead.follows_text_ = false;
      }
    }
    return count;
  }

  bool AppendTo(std::string& all) {
    while (!rest_.empty()) {
      if (looks_around_.empty()) item_start_ = loose_.size();
      if (!TakeItem()) return false;
    }
    EndAlternative();
    all += loose_;
    return has_text_;
  }

 private:
  bool Take(std::string_view start) {
    const bool is_there = rest_.starts_with(start);
    if (is_there) rest_.remove_prefix(start.size());
    return is_there;
  }

  bool SkipPast(char end) {
    const std::size_t at = rest_.find(end);
    if (at != std::string_view::npos) rest_.remove_prefix(at + 1);
    return at != std::string_view::npos;
  }

  bool Add(std::string_view text) {
    loose_ += text;
    follows_text_ = false;
    return true;
  }

  // What follows a newline says nothing of the first line.
  bool AddSet(bool may_be_newline) {
    if (may_be_newline && scope_ == LooseScope::kFirstLine && !first_line_end_)
      first_line_end_ = item_start_;
    return Add(".");
  }

  void EndAlternative() {
    if (first_line_end_) loose_.resize(*first_line_end_);
    first_line_end_.reset();
  }

  bool TakeItem() {
    if (Take("\\")) return TakeEscape();
    if (Take("[")) return TakeBrackets();
    if (Take("(")) return TakeGroupStart();
    if (Take(")")) return EndGroup();
    if (Take("{")) return TakeInterval();
    if (Take("^") || Take("$")) return Add("()");
    for (const std::string_view symbol : {"*", "+", "?"}) {
      if (Take(symbol)) return AddRepetition(symbol);
    }
    if (Take(".")) return AddSet(dot_is_any_);
    if (!Take("|")) return TakeLiteral();
    if (looks_around_.empty()) EndAlternative();
    return Add("|");
  }

  bool TakeLiteral() {
    const Rune rune = DecodeRune(rest_);
    AppendRegexEscaped(loose_, rest_.substr(0, rune.size));
    rest_.remove_prefix(rune.size);
    has_text_ |= std::exchange(follows_text_, true) && !first_line_end_ &&
                 std::ranges::count(looks_around_, true) == 0;
    return rune.valid && rune.code != '\n';
  }

  bool TakeEscape() {
    if (rest_.empty()) return false;
    const char letter = rest_.front();
    if (!IsAlnum(letter)) return TakeLiteral();
    rest_.remove_prefix(1);
    if (std::string_view("dwShtr").contains(letter)) return AddSet(false);
    if (std::string_view("DWsHn").contains(letter)) return AddSet(true);
    if (std::string_view("bBAzZK").contains(letter)) return Add("()");
    return (letter == 'p' || letter == 'P') && Take("{") && SkipPast('}') && AddSet(true);
  }

  bool TakeBrackets() {
    const std::string_view start = rest_;
    if (!SkipBrackets()) return false;
    const auto is_doubtful = [](unsigned char c) { return c == '^' || c == '\\' || c <= '\n'; };
    return AddSet(std::ranges::any_of(start.substr(0, start.size() - rest_.size()), is_doubtful));
  }

  bool SkipBrackets() {
    Take("^");
    for (Take("]"); !rest_.empty(); rest_.remove_prefix(1)) {
      if (Take("]")) return true;
      if (Take("[") || Take("\\Q") || Take("\\E") || Take("\\c")) return false;
      if (Take("\\") && rest_.empty()) return false;
    }
    return false;
  }

  bool TakeGroupStart() {
    // The line holds what these two look at, just beside the match.
    const bool is_last = looks_around_.empty() && rest_.find_first_of("()") + 1 == rest_.size();
    if (scope_ == LooseScope::kLine &&
        ((loose_.empty() && Take("?<=")) || (is_last && Take("?=")))) {
      looks_around_.push_back(false);
      return Add("(");
    }
    const bool looks_around = Take("?=") || Take("?!") || Take("?<=") || Take("?<!");
    looks_around_.push_back(looks_around);
    Add("(");
    if (looks_around || Take("?:") || Take("?>")) return true;
    if (Take("?P<") || (!rest_.starts_with("?<*") && Take("?<"))) return SkipPast('>');
    return !rest_.starts_with('?') && !rest_.starts_with('*');
  }

  bool EndGroup() {
    if (looks_around_.empty()) return false;
    Add(looks_around_.back() ? "){0}" : ")");
    looks_around_.pop_back();
    return true;
  }

  bool TakeInterval() {
    const std::string_view bounds = rest_.substr(0, rest_.find_first_not_of("0123456789,"));
    rest_.remove_prefix(bounds.size());
    if (bounds.empty() || !IsDigit(bounds.front()) || std::ranges::count(bounds, ',') > 1)
      return false;
    return Take("}") && AddRepetition(bounds.front() == '0' ? "*" : "+");
  }

  bool AddRepetition(std::string_view symbol) {
    if (!Take("?")) Take("+");
    return Add(symbol);
  }

  std::string_view rest_;
  const LooseScope scope_;
  const bool dot_is_any_;
  std::string loose_;
  std::size_t item_start_ = 0;  // In `loose_`, of the item or the outermost group.
  std::optional<std::size_t> first_line_end_;
  std::vector<bool> looks_around_;  // For each open group.
  bool follows_text_ = false;
  bool has_text_ = false;
};

}  // namespace

std::optional<LoosePattern> Loosen(std::span<const std::string> patterns, LooseScope scope) {
  LoosePattern all;
  for (const std::string& pattern : patterns) {
    if (!all.text.empty()) all.text += '|';
    Loosener loosener(pattern, scope);
    // Each alternative would start somewhere else.
    if (scope == LooseScope::kFirstLine && patterns.size() == 1 && !pattern.contains('|')) {
      all.follows_blanks = loosener.SkipBlanks();
      all.lines_before = loosener.SkipLinesWithoutText();
    }
    if (!loosener.AppendTo(all.text)) return std::nullopt;
  }
  return patterns.empty() ? std::nullopt : std::optional(all);
}

}  // namespace shunt::regex
