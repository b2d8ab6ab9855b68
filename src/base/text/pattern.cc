#include "base/text/pattern.h"

#include <algorithm>
#include <iterator>
#include <span>
#include <unordered_set>

#include "base/tasks/budget.h"
#include "base/text/glob_program.h"

namespace shunt {
namespace {

using detail::GlobGroup;
using detail::GlobProgram;
using detail::GlobToken;
using Kind = GlobToken::Kind;
using Length = Pattern::Length;
using Tokens = std::span<const GlobToken>;
using Positions = std::vector<std::size_t>;  // Rising, with no repeats.

constexpr std::size_t kNone = std::string_view::npos;

bool IsStar(const GlobToken& token) { return token.kind == Kind::kStar; }

// Matches one program against one text. Without groups, what lies between stars has a fixed number
// of characters, so each such run takes its leftmost place and nothing is retried. Otherwise every
// token maps the set of positions before it to the set after it.
class GlobMatcher {
 public:
  GlobMatcher(const GlobProgram& program, std::string_view text)
      : program_(program),
        text_(text),
        needs_sets_(!program.groups.empty() || (program.options.pathname && text.contains('/'))) {}

  // Where a match that begins at `start` ends, or kNone.
  std::size_t MatchFrom(std::size_t start, Length length) const {
    if (!needs_sets_) return MatchRuns(start, length);
    const Positions ends = Advance(program_.tokens, {start});
    if (ends.empty()) return kNone;
    return length == Length::kShortest ? ends.front() : ends.back();
  }

  bool MatchesToEnd(std::size_t start) const {
    return MatchFrom(start, Length::kLongest) == text_.size();
  }

  // Whether a failure at `start` is also one at every later start: it came after the first star.
  bool RulesOutLaterStarts(std::size_t start) const {
    const Tokens tokens = program_.tokens;
    const Tokens run(tokens.begin(), std::ranges::find_if(tokens, IsStar));
    return !needs_sets_ && run.size() < tokens.size() && MatchRun(run, start) != kNone;
  }

  std::size_t Next(std::size_t at) const {
    return at + (at < text_.size() ? DecodeRune(text_.substr(at)).size : 1);
  }

  std::size_t Previous(std::size_t at) const {
    for (std::size_t size = 2; size <= 4 && size <= at; ++size) {
      if (DecodeRune(text_.substr(at - size)).size == size) return at - size;
    }
    return at - 1;
  }

 private:
  bool IsHiddenPeriod(std::size_t at) const {
    if (!program_.options.leading_period || at == text_.size() || text_[at] != '.') return false;
    return at == 0 || (program_.options.pathname && text_[at - 1] == '/');
  }

  bool WildcardTakes(std::size_t at) const {
    if (at == text_.size() || IsHiddenPeriod(at)) return false;
    return !program_.options.pathname || text_[at] != '/';
  }

  // `token` stands for one character.
  std::size_t Step(const GlobToken& token, std::size_t at) const {
    if (at == text_.size()) return kNone;
    const Rune rune = DecodeRune(text_.substr(at));
    const bool ignore_case = program_.options.ignore_case;
    if (token.kind == Kind::kCharacter) {
      const char32_t code = detail::GlobCode(rune);
      return (ignore_case ? ToLower(code) : code) == token.value ? at + rune.size : kNone;
    }
    const bool fits =
        token.kind == Kind::kAny || program_.brackets[token.value].Contains(rune, ignore_case);
    return fits && WildcardTakes(at) ? at + rune.size : kNone;
  }

  std::size_t MatchRun(Tokens run, std::size_t at) const {
    for (const GlobToken& token : run) {
      at = Step(token, at);
      if (at == kNone) break;
    }
    return at;
  }

  std::size_t MatchFirstRun(Tokens run, std::size_t from) const {
    for (std::size_t at = from; at <= text_.size(); at = Next(at)) {
      CheckBudget();
      if (const std::size_t end = MatchRun(run, at); end != kNone) return end;
    }
    return kNone;
  }

  std::size_t MatchLastRun(Tokens run, std::size_t from) const {
    for (std::size_t at = text_.size();; at = Previous(at)) {
      CheckBudget();
      const std::size_t end = MatchRun(run, at);
      if (end != kNone || at <= from) return end;
    }
  }

  std::size_t MatchRuns(std::size_t at, Length length) const {
    const Tokens tokens = program_.tokens;
    auto star = std::ranges::find_if(tokens, IsStar);
    at = MatchRun({tokens.begin(), star}, at);
    while (star != tokens.end() && at != kNone) {
      if (IsHiddenPeriod(at)) return kNone;
      const auto first = star + 1;
      star = std::find_if(first, tokens.end(), IsStar);
      const bool stretches = star == tokens.end() && length == Length::kLongest;
      at = stretches ? MatchLastRun({first, star}, at) : MatchFirstRun({first, star}, at);
    }
    return at;
  }

  Positions Advance(Tokens tokens, Positions positions) const {
    CheckStack();
    for (const GlobToken& token : tokens) {
      if (positions.empty()) break;
      CheckBudget();
      if (token.kind == Kind::kStar) {
        positions = AdvanceStar(positions);
      } else if (token.kind == Kind::kGroup) {
        positions = AdvanceGroup(program_.groups[token.value], positions);
      } else {
        for (std::size_t& at : positions) at = Step(token, at);
        std::erase(positions, kNone);
      }
    }
    return positions;
  }

  Positions AdvanceStar(const Positions& starts) const {
    RequireMemory(text_.size() * sizeof(std::size_t));
    Positions ends;
    for (std::size_t at : starts) {
      if (IsHiddenPeriod(at) || (!ends.empty() && at <= ends.back())) continue;
      for (; WildcardTakes(at); at = Next(at)) ends.push_back(at);
      ends.push_back(at);
    }
    return ends;
  }

  static Positions Union(const Positions& left, const Positions& right) {
    Positions both;
    std::ranges::set_union(left, right, std::back_inserter(both));
    return both;
  }

  Positions AdvanceOnce(const GlobGroup& group, const Positions& starts) const {
    const MemoryCharge charge(starts.size() * sizeof(std::size_t));
    Positions ends;
    for (const Tokens alternative : group.alternatives) {
      ends = Union(ends, Advance(alternative, starts));
    }
    return ends;
  }

  Positions AdvanceRepeatedly(const GlobGroup& group, Positions frontier) const {
    constexpr std::size_t kBytesPerPosition = 48;
    MemoryCharge charge;
    std::unordered_set<std::size_t> seen(frontier.begin(), frontier.end());
    while (!frontier.empty()) {
      frontier = AdvanceOnce(group, frontier);
      charge.Set((seen.size() + frontier.size()) * kBytesPerPosition);
      std::erase_if(frontier, [&](std::size_t at) { return !seen.insert(at).second; });
    }
    Positions ends(seen.begin(), seen.end());
    std::ranges::sort(ends);
    return ends;
  }

  Positions AdvanceNegated(const GlobGroup& group, const Positions& starts) const {
    Positions ends;
    for (const std::size_t start : starts) {
      CheckBudget();
      Positions others;
      std::ranges::set_difference(AdvanceStar({start}), AdvanceOnce(group, {start}),
                                  std::back_inserter(others));
      ends = Union(ends, others);
    }
    return ends;
  }

  Positions AdvanceGroup(const GlobGroup& group, const Positions& starts) const {
    switch (group.kind) {
      case '?': return Union(starts, AdvanceOnce(group, starts));
      case '*': return AdvanceRepeatedly(group, starts);
      case '+': return AdvanceRepeatedly(group, AdvanceOnce(group, starts));
      case '!': return AdvanceNegated(group, starts);
      default: return AdvanceOnce(group, starts);
    }
  }

  const GlobProgram& program_;
  const std::string_view text_;
  const bool needs_sets_;
};

std::optional<std::size_t> SizeIf(bool matches, std::size_t size) {
  return matches ? std::optional(size) : std::nullopt;
}

}  // namespace

Pattern::Pattern(std::string_view text, PatternOptions options) {
  if (!TakeSimpleShape(text, options)) program_ = std::make_shared<GlobProgram>(text, options);
}

bool Pattern::TakeSimpleShape(std::string_view text, const PatternOptions& options) {
  if ((options.ignore_case && !text.empty()) || (options.extended && text.contains('(')))
    return false;
  Shape shape = Shape::kLiteral;
  if (text.starts_with('*')) {
    shape = Shape::kStarFirst;
    text.remove_prefix(1);
  } else if (text.ends_with('*') && !text.ends_with("\\*")) {
    shape = Shape::kStarLast;
    text.remove_suffix(1);
  }
  if (shape != Shape::kLiteral && (options.pathname || options.leading_period)) return false;
  if (HasGlobCharacters(text) || !IsValidUtf8(text)) return false;
  shape_ = shape;
  literal_ = UnescapeGlob(text);
  return true;
}

bool Pattern::Matches(std::string_view text) const {
  switch (shape_) {
    case Shape::kLiteral: return text == literal_;
    case Shape::kStarFirst: return text.ends_with(literal_);
    case Shape::kStarLast: return text.starts_with(literal_);
    case Shape::kProgram: break;
  }
  return GlobMatcher(*program_, text).MatchesToEnd(0);
}

std::optional<std::size_t> Pattern::MatchPrefix(std::string_view text, Length length) const {
  const bool longest = length == Length::kLongest;
  if (shape_ == Shape::kStarFirst) {
    const std::size_t at = longest ? text.rfind(literal_) : text.find(literal_);
    return SizeIf(at != kNone, at + literal_.size());
  }
  if (shape_ != Shape::kProgram) {
    const bool takes_all = shape_ == Shape::kStarLast && longest;
    return SizeIf(text.starts_with(literal_), takes_all ? text.size() : literal_.size());
  }
  const std::size_t end = GlobMatcher(*program_, text).MatchFrom(0, length);
  return SizeIf(end != kNone, end);
}

std::optional<std::size_t> Pattern::MatchSuffix(std::string_view text, Length length) const {
  const bool longest = length == Length::kLongest;
  if (shape_ == Shape::kStarLast) {
    const std::size_t at = longest ? text.find(literal_) : text.rfind(literal_);
    return SizeIf(at != kNone, text.size() - at);
  }
  if (shape_ != Shape::kProgram) {
    const bool takes_all = shape_ == Shape::kStarFirst && longest;
    return SizeIf(text.ends_with(literal_), takes_all ? text.size() : literal_.size());
  }
  const GlobMatcher matcher(*program_, text);
  std::size_t at = longest ? 0 : text.size();
  while (!matcher.MatchesToEnd(at)) {
    CheckBudget();
    if (longest ? at == text.size() || matcher.RulesOutLaterStarts(at) : at == 0) {
      return std::nullopt;
    }
    at = longest ? matcher.Next(at) : matcher.Previous(at);
  }
  return text.size() - at;
}

std::optional<Pattern::Span> Pattern::Search(std::string_view text, std::size_t from) const {
  if (shape_ == Shape::kStarFirst) {
    const std::size_t at = text.rfind(literal_);
    if (at == kNone || at < from) return std::nullopt;
    return Span{from, at + literal_.size()};
  }
  if (shape_ != Shape::kProgram) {
    const std::size_t at = text.find(literal_, from);
    if (at == kNone) return std::nullopt;
    return Span{at, shape_ == Shape::kStarLast ? text.size() : at + literal_.size()};
  }
  const GlobMatcher matcher(*program_, text);
  for (std::size_t at = from; at <= text.size(); at = matcher.Next(at)) {
    CheckBudget();
    const std::size_t end = matcher.MatchFrom(at, Length::kLongest);
    if (end != kNone) return Span{at, end};
    if (matcher.RulesOutLaterStarts(at)) break;
  }
  return std::nullopt;
}

bool HasGlobCharacters(std::string_view text, bool extended) {
  bool in_bracket = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char next = text[i];
    if (next == '*' || next == '?' || (next == ']' && in_bracket)) return true;
    if (extended && detail::StartsGlobGroup(text.substr(i))) return true;
    if (next == '[') in_bracket = true;
    if (next == '\\') ++i;
  }
  return false;
}

void AppendGlobEscaped(std::string& pattern, std::string_view text) {
  constexpr std::string_view kSpecial = "\\*?[]()|!^-+@";
  for (const char byte : text) {
    if (kSpecial.contains(byte)) pattern += '\\';
    pattern += byte;
  }
}

std::string EscapeGlob(std::string_view text) {
  std::string pattern;
  AppendGlobEscaped(pattern, text);
  return pattern;
}

std::string UnescapeGlob(std::string_view pattern) {
  std::string text;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '\\' && i + 1 < pattern.size()) ++i;
    text += pattern[i];
  }
  return text;
}

}  // namespace shunt
