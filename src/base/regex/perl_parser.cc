#include "base/regex/perl_parser.h"

#include <algorithm>
#include <map>

#include "base/regex/letter_case.h"
#include "base/regex/literals.h"
#include "base/regex/pcre_code.h"
#include "base/regex/tree_parts.h"
#include "base/tasks/budget.h"
#include "base/text/text.h"

namespace shunt::regex {
namespace {

struct UnknownItem {};

bool CanBeEmpty(const Node& node) {
  CheckStack();
  if (node.kind == Node::Kind::kText || node.kind == Node::Kind::kSet) return false;
  if (node.kind == Node::Kind::kChoice) return std::ranges::any_of(node.children, CanBeEmpty);
  return (node.kind == Node::Kind::kRepeat && node.least == 0) ||
         std::ranges::all_of(node.children, CanBeEmpty);
}

// Reads the structure. What a single character may be is for PCRE2 to say.
class PerlParser {
 public:
  // With `may_skip`, the tree gets a text that it skips, which holds only if there is one branch.
  PerlParser(Tree& tree, const RegexOptions& options, Question question, bool may_skip)
      : tree_(tree), options_(options), question_(question), may_skip_(may_skip) {}

  bool has_branches() const { return branch_count_ > 1; }

  Node Parse(std::string_view pattern) {
    rest_ = pattern;
    flags_ = {.ignores_case = options_.ignore_case,
              .is_multiline = options_.newlines == RegexNewlines::kMultiline};
    return ParseChoice();
  }

  // The tree's word edges know Unicode's words and, for bytes, ASCII's.
  bool knows_words() const { return options_.unicode_rules || options_.bytes; }

 private:
  struct Flags {
    bool ignores_case = false;
    bool is_multiline = false;
    bool dot_is_any = false;
    bool is_spaced = false;  // (?x)
  };

  bool Take(std::string_view start) {
    const bool is_there = rest_.starts_with(start);
    if (is_there) rest_.remove_prefix(start.size());
    return is_there;
  }

  bool AtOneOf(std::string_view bytes, std::size_t offset = 0) const {
    return offset < rest_.size() && bytes.contains(rest_[offset]);
  }

  void SkipPast(std::string_view end) {
    const std::size_t at = rest_.find(end);
    if (at == std::string_view::npos) throw UnknownItem{};
    rest_.remove_prefix(at + end.size());
  }

  void SkipSpacing() {
    while (flags_.is_spaced && !rest_.empty()) {
      // PCRE2 also skips some characters beyond ASCII.
      if (!IsAscii(rest_.substr(0, 1))) throw UnknownItem{};
      if (!IsSpace(rest_.front()) && rest_.front() != '#') return;
      rest_.remove_prefix(rest_.front() == '#' ? std::min(rest_.find('\n'), rest_.size()) : 1);
    }
  }

  Node Loosely(Node node) {
    tree_.is_loose = true;
    return node;
  }

  // For what changes where a match lies, but not whether there is one.
  void LoosenPlace() { tree_.is_loose |= question_ == Question::kWhere; }

  Node ParseChoice() {
    CheckStack();
    Node choice{.kind = Node::Kind::kChoice};
    do {
      if (depth_ == 0) ++branch_count_;
      choice.children.push_back(ParseSequence());
    } while (Take("|"));
    return Unwrap(std::move(choice));
  }

  Node ParseSequence() {
    Node sequence;
    while (!AtEndOfBranch()) {
      CheckBudget();
      if (rest_.starts_with("\\K") && sequence.children.size() == 1 &&
          Skip(sequence.children.front())) {
        Take("\\K");
        continue;
      }
      Node item = ParseRepetition(ParseAtom(/*is_first=*/sequence.children.empty()));
      if (item.kind != Node::Kind::kSequence) {
        Append(sequence, std::move(item));
        continue;
      }
      for (Node& part : item.children) Append(sequence, std::move(part));
    }
    return Unwrap(std::move(sequence));
  }

  // Whether the match can start after `first`, which takes a known number of bytes.
  bool Skip(const Node& first) {
    if (!may_skip_ || depth_ > 0 || tree_.skipped > 0 || first.kind != Node::Kind::kText ||
        tree_.options.ignore_case)
      return false;
    tree_.skipped = first.text.size();
    return true;
  }

  bool AtEndOfBranch() {
    SkipSpacing();
    return rest_.empty() || AtOneOf("|)");
  }

  Node ParseRepetition(Node atom) {
    Node repeat{.kind = Node::Kind::kRepeat, .most = kUnbounded};
    SkipSpacing();
    if (Take("+")) {
      repeat.least = 1;
    } else if (Take("?")) {
      repeat.most = 1;
    } else if (!Take("*") && !TakeInterval(repeat)) {
      return atom;
    }
    SkipSpacing();
    repeat.is_lazy = Take("?");
    if (!repeat.is_lazy && Take("+")) tree_.is_loose = true;
    // Perl leaves a loop after a turn that matched nothing.
    if (!options_.is_ripgreps_own && repeat.most == kUnbounded && CanBeEmpty(atom)) LoosenPlace();
    return Wrap(std::move(repeat), std::move(atom));
  }

  bool TakeInterval(Node& repeat) {
    // Any other brace is text.
    if (!rest_.starts_with('{') || !AtOneOf("0123456789, \t", 1)) return false;
    const std::string_view start = rest_.substr(1);
    SkipPast("}");
    const std::string_view bounds = start.substr(0, start.size() - rest_.size() - 1);
    const std::string_view most = bounds.substr(bounds.find(',') + 1);
    const auto number = [](std::string_view digits) {
      if (digits.empty() || !std::ranges::all_of(digits, IsDigit)) throw UnknownItem{};
      return ParseInteger<std::uint32_t>(digits).value_or(0);
    };
    repeat.least = number(bounds.substr(0, bounds.find(',')));
    if (!most.empty()) repeat.most = number(most);
    return true;
  }

  Node ParseAtom(bool is_first) {
    const std::string_view start = rest_;
    const bool by_lines = flags_.is_multiline || options_.newlines == RegexNewlines::kLines;
    if (Take("(")) return ParseGroup(is_first);
    if (Take("\\")) return ParseEscape(start);
    if (Take("^")) return MakeEdge(by_lines ? Edge::kLineStart : Edge::kTextStart);
    if (!by_lines && options_.dollar_is_near_end() && Take("$")) return ParseNearEnd();
    if (Take("$")) return MakeEdge(by_lines ? Edge::kLineEnd : Edge::kTextEnd);
    if (Take(".")) return MakeDot(tree_, flags_.dot_is_any);
    if (!Take("[")) return TakeCharacter(start);
    SkipBrackets();
    return MakeItem(start);
  }

  void SkipBrackets() {
    if (Take("[:<:]") || Take("[:>:]")) throw UnknownItem{};
    Take("^");
    for (Take("]"); !Take("]");) {
      if (Take("[:")) {
        rest_.remove_prefix(std::ranges::find_if_not(rest_, IsAlpha) - rest_.begin());
        if (!Take(":]")) throw UnknownItem{};
        continue;
      }
      if (Take("\\Q") || Take("\\E") || Take("\\c")) throw UnknownItem{};
      Take("\\");
      if (rest_.empty()) throw UnknownItem{};
      rest_.remove_prefix(1);
    }
  }

  Node ParseEscape(std::string_view start) {
    if (rest_.empty()) throw UnknownItem{};
    const char letter = rest_.front();
    if (!IsAlnum(letter)) return TakeCharacter(start);
    rest_.remove_prefix(1);
    const bool by_lines = options_.newlines == RegexNewlines::kLines;
    switch (letter) {
      case 'n': return MakeCharacter("\n");
      case 'r': return MakeCharacter("\r");
      case 't': return MakeCharacter("\t");
      case 'A': return MakeEdge(by_lines ? Edge::kLineStart : Edge::kTextStart);
      case 'z': return MakeEdge(by_lines ? Edge::kLineEnd : Edge::kTextEnd);
      case 'Z': return ParseNearEnd();
      case 'b': return knows_words() ? MakeEdge(Edge::kWordBoundary) : Loosely({});
      case 'B': return knows_words() ? MakeEdge(Edge::kNoWordBoundary) : Loosely({});
      case 'K': LoosenPlace(); return {};
      case 'p':
      case 'P': SkipPast(Take("{") ? "}" : rest_.substr(0, 1)); return MakeItem(start);
      case 'x': SkipCode(); return MakeItem(start);
      default: break;
    }
    if (std::string_view("dDwWsShHvVaef").contains(letter)) return MakeItem(start);
    if (letter < '1' || letter > '9' || AtOneOf("0123456789")) throw UnknownItem{};
    return Loosely(Wrap({.kind = Node::Kind::kRepeat, .most = kUnbounded}, MakeDot(tree_, true)));
  }

  // \Z. At the end of a look-ahead, it may as well take the last newline.
  Node ParseNearEnd() {
    if (!is_looking_ahead_ || depth_ > 1 || !AtEndOfBranch() || question_ != Question::kWhere)
      return Loosely({});
    Node end;
    end.children = {Wrap({.kind = Node::Kind::kRepeat, .most = 1}, MakeCharacter("\n")),
                    MakeEdge(Edge::kTextEnd)};
    return end;
  }

  void SkipCode() {
    if (Take("{")) return SkipPast("}");
    constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";
    if (!AtOneOf(kHexDigits) || !AtOneOf(kHexDigits, 1)) throw UnknownItem{};
    rest_.remove_prefix(2);
  }

  Node ParseGroup(bool is_first) {
    const bool looks_behind = Take("?<=");
    const bool looks_ahead = !looks_behind && Take("?=");
    if (looks_behind || looks_ahead || Take("?!") || Take("?<!")) {
      const bool was_looking_ahead = std::exchange(is_looking_ahead_, looks_ahead && depth_ == 0);
      Node seen = ParseInside(flags_);
      is_looking_ahead_ = was_looking_ahead;
      SkipSpacing();
      if (looks_ahead && depth_ == 0 && rest_.empty() && !has_branches() &&
          question_ == Question::kWhere)
        return *(tree_.ahead = std::move(seen));
      if (looks_behind && is_first && !AtOneOf("*+?{") && Skip(seen)) {
        tree_.looks_behind = true;
        return seen;
      }
      // What lies just beside the match may count as a part of it, unless that moves its start.
      const bool is_beside =
          looks_behind ? is_first && question_ == Question::kWhichLines && !AtOneOf("*+?{")
                       : looks_ahead && AtEndOfBranch();
      return Loosely(depth_ == 0 && is_beside ? std::move(seen) : Node());
    }
    if (Take("?>")) return Loosely(ParseInside(flags_));
    if (Take("*") || Take("?<*")) throw UnknownItem{};
    if (Take("?P<") || Take("?<")) {
      SkipPast(">");
    } else if (Take("?")) {
      return ParseFlags();
    }
    return ParseInside(flags_);
  }

  Node ParseFlags() {
    Flags flags = flags_;
    for (bool is_on = true; !Take(":");) {
      if (Take("i")) {
        flags.ignores_case = is_on;
      } else if (Take("m")) {
        flags.is_multiline = is_on;
      } else if (Take("s")) {
        flags.dot_is_any = is_on;
      } else if (!rest_.starts_with("xx") && Take("x")) {
        flags.is_spaced = is_on;
      } else if (Take("-")) {
        is_on = false;
      } else if (Take(")")) {
        flags_ = flags;
        return {};
      } else {
        throw UnknownItem{};
      }
    }
    return ParseInside(flags);
  }

  Node ParseInside(Flags flags) {
    std::swap(flags, flags_);
    ++depth_;
    Node inside = ParseChoice();
    --depth_;
    flags_ = flags;
    if (!Take(")")) throw UnknownItem{};
    return inside;
  }

  // It is written from `start` on, perhaps with a backslash.
  Node TakeCharacter(std::string_view start) {
    if (flags_.ignores_case == tree_.options.ignore_case) return TakeLiteral(tree_, rest_);
    rest_.remove_prefix(options_.bytes ? 1 : DecodeRune(rest_).size);
    return MakeItem(start);
  }

  Node MakeCharacter(std::string_view character) { return TakeLiteral(tree_, character); }

  // For what has been read since `start`.
  Node MakeItem(std::string_view start) {
    const std::string_view item = start.substr(0, start.size() - rest_.size());
    const auto [known, is_new] = items_.try_emplace({item, flags_.ignores_case});
    if (is_new) {
      RegexOptions options = options_;
      options.ignore_case = flags_.ignores_case;
      known->second = MakeSet(tree_, SetOfItem(item, options));
    }
    return known->second;
  }

  Tree& tree_;
  const RegexOptions& options_;
  const Question question_;
  const bool may_skip_;
  std::string_view rest_;
  Flags flags_;
  int depth_ = 0;
  std::size_t branch_count_ = 0;  // At the top, where each pattern counts as one.
  bool is_looking_ahead_ = false;
  std::map<std::pair<std::string_view, bool>, Node> items_;
};

std::optional<Tree> Parse(std::span<const std::string> patterns, RegexOptions options,
                          Question question, bool may_skip) {
  // To PCRE2, a line is a text like any other.
  if (question == Question::kWhere && options.newlines == RegexNewlines::kLines)
    options.newlines = RegexNewlines::kOrdinary;
  Tree tree{.options = options,
            .has_line_after_last_newline =
                options.newlines == RegexNewlines::kLines || options.is_ripgreps_own};
  tree.options.unicode_rules = true;
  // Text that ignores case is found faster than a set for each letter.
  tree.options.ignore_case |= patterns.size() == 1 && patterns.front().starts_with("(?i)");
  PerlParser parser(tree, options, question, may_skip);
  Node choice{.kind = Node::Kind::kChoice};
  try {
    for (const std::string& pattern : patterns) choice.children.push_back(parser.Parse(pattern));
  } catch (const UnknownItem&) {
    return std::nullopt;
  }
  if (tree.skipped > 0 && (tree.is_loose || parser.has_branches()))
    return Parse(patterns, options, question, /*may_skip=*/false);
  tree.is_loose |= tree.ahead && (patterns.size() > 1 || options.whole_words || options.whole_line);
  tree.root = Unwrap(std::move(choice));
  if (question == Question::kWhichLines && tree.root.kind == Node::Kind::kChoice)
    SharePrefixes(tree.root, tree);
  if (tree.options.ignore_case && !options.bytes) SplitAtWideTwins(tree);
  tree.is_loose |= options.whole_words && !options.whole_line && !parser.knows_words();
  if (!tree.is_loose) AddOuterEdges(tree);
  return tree;
}

}  // namespace

std::optional<Tree> ParsePerl(std::span<const std::string> patterns, RegexOptions options,
                              Question question) {
  return Parse(patterns, options, question,
               question == Question::kWhere && !options.is_open_ended && !options.whole_words &&
                   !options.whole_line);
}

}  // namespace shunt::regex
