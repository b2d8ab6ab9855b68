#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/regex/regex.h"
#include "commands/jq/engine/json.h"

namespace shunt::commands::jq {

// A regular expression that means the same to Oniguruma as to shunt's own engine. Thread-safe.
class Pattern {
 public:
  Pattern(std::string_view source, std::string_view flags);

  bool is_global() const { return is_global_; }
  // The expression, if it is sure to treat `text` as Oniguruma does.
  const Regex& For(std::string_view text) const;
  // The named groups of a match.
  Json Captures(Pool& pool, std::string_view text, std::span<const RegexSpan> groups) const;

 private:
  Regex Compile(std::string_view source, std::string_view flags);
  void TakeEscape(std::string_view& rest);
  void TakeBracket(std::string_view& rest);
  void TakeGroupStart(std::string_view& rest);

  bool is_global_ = false;
  bool ignores_case_ = false;
  bool has_end_anchor_ = false;
  bool has_classes_ = false;        // Such as \w.
  std::vector<std::string> names_;  // For each group; empty if it has none.
  Regex regex_;
};

}  // namespace shunt::commands::jq
