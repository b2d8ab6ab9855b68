#include "base/text/glob_program.h"

#include <algorithm>
#include <optional>

#include "base/tasks/budget.h"

namespace shunt::detail {
namespace {

using Kind = GlobToken::Kind;

char32_t TakeCharacter(std::string_view& text) {
  if (text.size() > 1 && text.front() == '\\') text.remove_prefix(1);
  const Rune rune = DecodeRune(text);
  text.remove_prefix(rune.size);
  return GlobCode(rune);
}

// Takes "[:name:]", with `mark` in place of the colons, and returns the name.
std::optional<std::string_view> TakeNamed(std::string_view& text, char mark) {
  if (text.size() < 2 || text[0] != '[' || text[1] != mark) return std::nullopt;
  const std::size_t end = text.find(std::string{mark, ']'}, 2);
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view name = text.substr(2, end - 2);
  text.remove_prefix(end + 2);
  return name;
}

// A class with an unknown name has no members.
void AddClass(GlobBracket& bracket, std::string_view name) {
  if (name == "ascii") bracket.ranges.emplace_back(0, 0x7F);
  if (name == "word") bracket.ranges.emplace_back('_', '_');
  if (const auto found = FindCharClass(name == "word" ? "alnum" : name)) {
    bracket.classes.push_back(*found);
  }
}

char32_t TakeRangeEnd(std::string_view& text) {
  constexpr char32_t kNoCharacter = 0x120000;
  std::optional<std::string_view> name = TakeNamed(text, '.');
  if (!name) name = TakeNamed(text, '=');
  if (!name) return TakeCharacter(text);
  if (name->empty()) return kNoCharacter;
  const char32_t code = TakeCharacter(*name);
  return name->empty() ? code : kNoCharacter;
}

// `text` starts with '['. It is left as it was if the bracket is never closed.
std::optional<GlobBracket> TakeBracket(std::string_view& text) {
  GlobBracket bracket;
  std::string_view rest = text.substr(1);
  bracket.negated = rest.starts_with('!') || rest.starts_with('^');
  if (bracket.negated) rest.remove_prefix(1);
  for (bool first = true; !rest.empty(); first = false) {
    CheckBudget();
    if (rest.front() == ']' && !first) {
      text = rest.substr(1);
      return bracket;
    }
    if (const auto name = TakeNamed(rest, ':')) {
      AddClass(bracket, *name);
      continue;
    }
    const char32_t low = TakeRangeEnd(rest);
    const bool is_range = rest.size() > 1 && rest[0] == '-' && rest[1] != ']';
    if (is_range) rest.remove_prefix(1);
    bracket.ranges.emplace_back(low, is_range ? TakeRangeEnd(rest) : low);
  }
  return std::nullopt;
}

// `text` starts with a group's operator. It is left as it was if the group is never closed.
std::optional<std::vector<std::string_view>> TakeAlternatives(std::string_view& text) {
  std::vector<std::string_view> alternatives;
  std::string_view rest = text.substr(2);
  const char* start = rest.data();
  std::size_t depth = 0;
  while (!rest.empty()) {
    CheckBudget();
    const char next = rest.front();
    if (next == '[' && TakeBracket(rest)) continue;
    if (depth == 0 && (next == '|' || next == ')')) {
      alternatives.emplace_back(start, rest.data());
      start = rest.data() + 1;
    }
    TakeCharacter(rest);
    if (next == '(') ++depth;
    if (next == ')' && depth-- == 0) {
      text = rest;
      return alternatives;
    }
  }
  return std::nullopt;
}

GlobSequence ParseSequence(GlobProgram& program, std::string_view text);

GlobToken TakeToken(GlobProgram& program, std::string_view& text) {
  const char first = text.front();
  if (program.options.extended && StartsGlobGroup(text)) {
    if (const auto alternatives = TakeAlternatives(text)) {
      GlobGroup group{first, {}};
      for (const std::string_view alternative : *alternatives) {
        group.alternatives.push_back(ParseSequence(program, alternative));
      }
      program.groups.push_back(std::move(group));
      return {Kind::kGroup, static_cast<char32_t>(program.groups.size() - 1)};
    }
  }
  if (first == '[') {
    if (std::optional<GlobBracket> bracket = TakeBracket(text)) {
      program.brackets.push_back(std::move(*bracket));
      return {Kind::kBracket, static_cast<char32_t>(program.brackets.size() - 1)};
    }
  }
  const char32_t code = TakeCharacter(text);
  if (first == '*') return {Kind::kStar};
  if (first == '?') return {Kind::kAny};
  return {Kind::kCharacter, program.options.ignore_case ? ToLower(code) : code};
}

GlobSequence ParseSequence(GlobProgram& program, std::string_view text) {
  CheckStack();
  GlobSequence tokens;
  while (!text.empty()) {
    const GlobToken token = TakeToken(program, text);
    const bool repeats_star =
        token.kind == Kind::kStar && !tokens.empty() && tokens.back().kind == Kind::kStar;
    if (!repeats_star) tokens.push_back(token);
  }
  return tokens;
}

}  // namespace

bool GlobBracket::Contains(const Rune& rune, bool ignore_case) const {
  const auto fold = [&](char32_t code) { return ignore_case ? ToLower(code) : code; };
  const char32_t code = fold(GlobCode(rune));
  const auto in_range = [&](const auto& range) {
    return code >= fold(range.first) && code <= fold(range.second);
  };
  const auto in_class = [&](CharClass name) { return rune.valid && IsInClass(rune.code, name); };
  return negated !=
         (std::ranges::any_of(ranges, in_range) || std::ranges::any_of(classes, in_class));
}

GlobProgram::GlobProgram(std::string_view text, const PatternOptions& pattern_options)
    : options(pattern_options) {
  RequireMemory(text.size() * sizeof(GlobBracket));
  tokens = ParseSequence(*this, text);
}

}  // namespace shunt::detail
