#include "base/regex/parser.h"

#include <algorithm>
#include <bitset>

#include "base/regex/bracket.h"
#include "base/regex/escapes.h"
#include "base/regex/letter_case.h"
#include "base/regex/literals.h"
#include "base/regex/tree_parts.h"
#include "base/regex/words.h"
#include "base/tasks/budget.h"
#include "base/text/text.h"

namespace shunt::regex {
namespace {

using Kind = Node::Kind;
using enum RegexSyntax;

constexpr std::uint32_t kMostRepeats = 32767;
constexpr int kMostDepth = 250;
constexpr const char* kNothingToRepeat = "Invalid preceding regular expression";
constexpr const char* kBadInterval = "Invalid content of \\{\\}";

struct Bounds {
  std::uint32_t least;
  std::uint32_t most;
};

class Parser {
 public:
  Parser(Tree& tree, std::string_view pattern)
      : tree_(tree),
        options_(tree.options),
        syntax_(options_.syntax),
        extended_(syntax_ == kExtended || syntax_ == kGrepExtended || syntax_ == kAwk),
        earlier_groups_(tree.group_count),
        rest_(pattern) {}

  Node Parse() {
    if (syntax_ != kFixed) return ParseChoice();
    Node sequence;
    while (!rest_.empty()) Append(sequence, TakeLiteral(tree_, rest_));
    return Unwrap(std::move(sequence));
  }

 private:
  // How this syntax writes an operator. Empty if it has none.
  std::string Spelling(char symbol) const {
    if (syntax_ == kEmacs && symbol == '{') return {};
    const bool bare =
        extended_ || symbol == '*' || (syntax_ == kEmacs && (symbol == '+' || symbol == '?'));
    return bare ? std::string{symbol} : std::string{'\\', symbol};
  }
  bool At(char symbol) const {
    if (!rest_.starts_with(symbol) && !rest_.starts_with('\\')) return false;
    const std::string spelling = Spelling(symbol);
    return !spelling.empty() && rest_.starts_with(spelling);
  }
  bool Take(char symbol) {
    if (!At(symbol)) return false;
    rest_.remove_prefix(Spelling(symbol).size());
    return true;
  }
  bool AtRepetition() const { return At('*') || At('+') || At('?') || At('{'); }

  Node ParseChoice() {
    CheckStack();
    Node choice{.kind = Kind::kChoice};
    const auto closed_before = closed_;
    auto closed_in_any = closed_;
    do {
      closed_ = closed_before;
      choice.children.push_back(ParseSequence());
      closed_in_any |= closed_;
    } while (Take('|'));
    closed_ = closed_in_any;
    return Unwrap(std::move(choice));
  }

  Node ParseSequence() {
    Node sequence;
    while (!rest_.empty() && !At('|') && !(depth_ > 0 && At(')'))) {
      CheckBudget();
      Node atom = ParseAtom(sequence.children.empty());
      const bool repeatable = atom.kind != Kind::kEdge || syntax_ == kGrepExtended;
      Append(sequence, repeatable ? ParseRepetitions(std::move(atom)) : std::move(atom));
    }
    return Unwrap(std::move(sequence));
  }

  Node ParseRepetitions(Node atom) {
    for (int count = 1; const std::optional<Bounds> bounds = TakeRepetition(); ++count) {
      // Each level of groups gets a share, which bounds the depth of the whole tree.
      if (count > kMostDepth / (depth_ + 1) + 1) throw SyntaxError{kTooBig};
      atom = Wrap({.kind = Kind::kRepeat, .least = bounds->least, .most = bounds->most},
                  std::move(atom));
      if (syntax_ == kBasic && (At('*') || At('{'))) throw SyntaxError{kNothingToRepeat};
    }
    return atom;
  }

  std::optional<Bounds> TakeRepetition() {
    if (Take('*')) return Bounds{0, kUnbounded};
    if (Take('+')) return Bounds{1, kUnbounded};
    if (Take('?')) return Bounds{0, 1};
    const std::string_view before = rest_;
    if (!Take('{')) return std::nullopt;
    if (const std::optional<Bounds> bounds = TakeInterval()) return bounds;
    if (syntax_ != kGrepExtended && syntax_ != kAwk) {
      throw SyntaxError{rest_.contains(Spelling('}')) ? kBadInterval : "Unmatched \\{"};
    }
    rest_ = before;
    return std::nullopt;
  }

  std::optional<Bounds> TakeInterval() {
    const std::optional<std::uint32_t> least = TakeNumber();
    const bool has_comma = rest_.starts_with(',');
    if (has_comma) rest_.remove_prefix(1);
    const Bounds bounds{least.value_or(0),
                        has_comma ? TakeNumber().value_or(kUnbounded) : least.value_or(0)};
    if (!Take('}')) return std::nullopt;
    if ((!least && !has_comma) || bounds.least > bounds.most) throw SyntaxError{kBadInterval};
    if ((bounds.most == kUnbounded ? bounds.least : bounds.most) > kMostRepeats) {
      throw SyntaxError{kTooBig};
    }
    return bounds;
  }

  std::optional<std::uint32_t> TakeNumber() {
    std::optional<std::uint32_t> number;
    for (; !rest_.empty() && IsDigit(rest_.front()); rest_.remove_prefix(1)) {
      number = std::min(number.value_or(0) * 10 + (rest_.front() - '0'), kMostRepeats + 1);
    }
    return number;
  }

  Node ParseAtom(bool first) {
    if (AtRepetition()) return ParseMisplacedRepetition();
    if (Take('(')) return ParseGroup();
    if (At(')') && (!extended_ || options_.sed_escapes)) throw SyntaxError{"Unmatched ) or \\)"};
    const std::string_view before = rest_;
    rest_.remove_prefix(1);
    const bool by_lines = options_.newlines >= RegexNewlines::kMultiline;
    switch (before.front()) {
      case '\\': return ParseEscape();
      case '[': return MakeSet(tree_, TakeBracket(rest_, options_));
      case '.': return MakeDot(tree_, options_.newlines == RegexNewlines::kOrdinary);
      case '^':
        if (extended_ || first) return MakeEdge(by_lines ? Edge::kLineStart : Edge::kTextStart);
        break;
      case '$':
        if (!extended_ && !rest_.empty() && !At('|') && !At(')')) break;
        return MakeEdge(by_lines ? Edge::kLineEnd : Edge::kTextEnd);
      default: break;
    }
    rest_ = before;
    return TakeLiteral(tree_, rest_);
  }

  // An operator with nothing before it is an error, a literal or ignored, by the syntax.
  Node ParseMisplacedRepetition() {
    if (syntax_ == kExtended || (syntax_ == kBasic && At('{'))) throw SyntaxError{kNothingToRepeat};
    if (syntax_ == kGrepExtended) {
      const std::string symbol = At('{') ? "{...}" : std::string{rest_.front()};
      if (TakeRepetition()) {
        tree_.warnings.push_back(symbol + " at start of expression");
        return {};
      }
    }
    if (rest_.starts_with('\\')) rest_.remove_prefix(1);
    return TakeLiteral(tree_, rest_);
  }

  Node ParseGroup() {
    if (++depth_ > kMostDepth) throw SyntaxError{kTooBig};
    const std::uint32_t index = ++tree_.group_count;
    Node inner = ParseChoice();
    if (!Take(')')) throw SyntaxError{"Unmatched ( or \\("};
    --depth_;
    if (index - earlier_groups_ < closed_.size()) closed_.set(index - earlier_groups_);
    return Wrap({.kind = Kind::kGroup, .index = index}, std::move(inner));
  }

  Node ParseEscape() {
    if (rest_.empty()) throw SyntaxError{"Trailing backslash"};
    const std::string_view before = rest_;
    const char letter = syntax_ == kAwk && rest_.front() == 'y' ? 'b' : rest_.front();
    rest_.remove_prefix(1);
    if (letter >= '1' && letter <= '9' && syntax_ != kAwk) return MakeBackReference(letter - '0');
    const bool by_lines = options_.newlines == RegexNewlines::kLines;
    switch (letter) {
      case 'w':
      case 'W': return MakeClass(WordClass(options_), letter == 'W');
      case 's':
      case 'S':
        return MakeClass(options_.unicode_rules ? CharClass::kUnicodeSpace : CharClass::kSpace,
                         letter == 'S');
      case 'b': return MakeEdge(Edge::kWordBoundary);
      case 'B': return MakeEdge(Edge::kNoWordBoundary);
      case '<': return MakeEdge(Edge::kWordStart);
      case '>': return MakeEdge(Edge::kWordEnd);
      case '`': return MakeEdge(by_lines ? Edge::kLineStart : Edge::kTextStart);
      case '\'': return MakeEdge(by_lines ? Edge::kLineEnd : Edge::kTextEnd);
      default: rest_ = before; return TakeLiteral(tree_, rest_);
    }
  }

  Node MakeBackReference(std::uint32_t number) {
    if (!closed_.test(number)) throw SyntaxError{"Invalid back reference"};
    tree_.has_back_references = true;
    return {.kind = Kind::kBackReference, .index = earlier_groups_ + number};
  }

  Node MakeClass(CharClass char_class, bool negated) {
    CharSet set;
    set.AddClass(char_class);
    if (char_class == CharClass::kAlnum) set.AddBytes('_', '_');
    set.Finish(negated, options_);
    return MakeSet(tree_, std::move(set));
  }

  Tree& tree_;
  const RegexOptions& options_;
  const RegexSyntax syntax_;
  const bool extended_;
  const std::uint32_t earlier_groups_;  // Those of the patterns before this one.
  std::string_view rest_;
  int depth_ = 0;
  std::bitset<10> closed_;  // The groups that a back-reference may name here.
};

Node ParseOne(Tree& tree, const std::string& pattern) {
  const RegexOptions& options = tree.options;
  RequireMemory(pattern.size() * (options.syntax != kFixed ? sizeof(Node) : 3));
  if (options.syntax == kAwk) return Parser(tree, ExpandAwkEscapes(pattern)).Parse();
  if (options.sed_escapes) return Parser(tree, ExpandSedEscapes(pattern)).Parse();
  return Parser(tree, pattern).Parse();
}

}  // namespace

Tree Parse(std::span<const std::string> patterns, const RegexOptions& options) {
  Tree tree{.options = options};
  Node choice{.kind = Kind::kChoice};
  MemoryCharge charge;
  for (const std::string& pattern : patterns) {
    CheckBudget();
    choice.children.push_back(ParseOne(tree, pattern));
    // Its text is copied into the tree, the program and the finders.
    charge.Add(3 * pattern.size() + (4 + choice.children.back().children.size()) * sizeof(Node));
  }
  tree.root = Unwrap(std::move(choice));
  if (tree.root.kind == Kind::kChoice && !tree.has_stray_bytes) {
    SharePrefixes(tree.root, tree);
  }
  if (options.ignore_case && !options.bytes) SplitAtWideTwins(tree);
  AddOuterEdges(tree);
  return tree;
}

}  // namespace shunt::regex
