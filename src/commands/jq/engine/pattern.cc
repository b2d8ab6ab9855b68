#include "commands/jq/engine/pattern.h"

#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt::commands::jq {
namespace {

using namespace std::string_view_literals;

char Take(std::string_view& rest) {
  Require(!rest.empty() && rest[0] != '\0');
  return std::exchange(rest, rest.substr(1))[0];
}

bool Take(std::string_view& rest, std::string_view start) {
  const bool is_there = rest.starts_with(start);
  rest.remove_prefix(is_there ? start.size() : 0);
  return is_there;
}

// The rest of {2}, {2,} or {2,5}.
void TakeCount(std::string_view& rest) {
  Require(IsDigit(Take(rest)));
  for (char c = 0; (c = Take(rest)) != '}';) Require(IsDigit(c) || c == ',');
}

// Such as ß, which Oniguruma finds by "ss".
bool FoldsToAscii(char32_t code) {
  return U"ßİŉſǰẖẗẘẙẚẞ\u212A"sv.contains(code) || (code >= U'ﬀ' && code <= U'ﬆ');
}

}  // namespace

Pattern::Pattern(std::string_view source, std::string_view flags)
    : regex_(Compile(source, flags)) {}

void Pattern::TakeEscape(std::string_view& rest) {
  const char letter = Take(rest);
  const bool is_class = "dDwWsSb"sv.contains(letter);
  has_classes_ |= is_class;
  Require(is_class || R"(nrt.*+?()[]{}|^$\/-"@:)"sv.contains(letter));
}

void Pattern::TakeBracket(std::string_view& rest) {
  Take(rest, "^");
  Require(!rest.starts_with(']'));
  for (char c = 0; (c = Take(rest)) != ']';) {
    Require(c != '[' && !(c == '&' && rest.starts_with('&')));
    if (c == '\\') TakeEscape(rest);
    if (c == '-') Require(!rest.starts_with('-'));
  }
}

void Pattern::TakeGroupStart(std::string_view& rest) {
  if (Take(rest, "?:")) return;
  std::string name;
  if (Take(rest, "?<")) {
    for (char c = 0; (c = Take(rest)) != '>'; name += c) Require(IsAlnum(c) || c == '_');
  }
  names_.push_back(std::move(name));
}

Regex Pattern::Compile(std::string_view source, std::string_view flags) {
  Require(flags.find_first_not_of("gi") == std::string_view::npos);
  is_global_ = flags.contains('g');
  ignores_case_ = Take(source, "(?i)") || flags.contains('i');
  Require(!ignores_case_ || IsAscii(source));
  // A repeated group is left out: the two differ in what it captures, and in when they give up.
  enum class Last : std::uint8_t { kCharacter, kGroup, kOther } last = Last::kOther;
  for (std::string_view rest = source; !rest.empty();) {
    const char c = Take(rest);
    const bool repeats = "*+?{"sv.contains(c);
    const bool is_anchor = c == '^' || c == '$' || (c == '\\' && rest.starts_with('b'));
    Require(!repeats || last == Last::kCharacter || (last == Last::kGroup && c == '?'));
    has_end_anchor_ |= c == '$';
    if (c == '{') TakeCount(rest);
    if (repeats && c != '{') Take(rest, "?");
    if (c == '\\') TakeEscape(rest);
    if (c == '[') TakeBracket(rest);
    if (c == '(') TakeGroupStart(rest);
    const bool is_other = repeats || is_anchor || c == '(' || c == '|';
    last = c == ')' ? Last::kGroup : is_other ? Last::kOther : Last::kCharacter;
  }
  Expected<Regex> regex =
      Regex::Compile(source, {.syntax = RegexSyntax::kPerl, .ignore_case = ignores_case_});
  Require(regex && regex->group_count() == names_.size());
  return *std::move(regex);
}

const Regex& Pattern::For(std::string_view text) const {
  Require(!has_end_anchor_ || !text.ends_with('\n'));  // Its $ also matches before that.
  if ((!has_classes_ && !ignores_case_) || IsAscii(text)) return regex_;
  Require(!has_classes_);
  while (!text.empty()) {
    const Rune rune = DecodeRune(text);
    Require(rune.size == 1 || !FoldsToAscii(rune.code));
    text.remove_prefix(rune.size);
  }
  return regex_;
}

Json Pattern::Captures(Pool& pool, std::string_view text, std::span<const RegexSpan> groups) const {
  Values pairs(pool);
  for (std::size_t at = 0; at < names_.size(); ++at) {
    if (names_[at].empty()) continue;
    const RegexSpan& group = groups[at + 1];
    pairs.Add(Json::String(names_[at]));
    pairs.Add(group.matched() ? Json::String(group.In(text)) : Json());
  }
  return Json::Object(pool, pairs.items());
}

}  // namespace shunt::commands::jq
