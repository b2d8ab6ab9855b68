#include "commands/files/find/expression.h"

#include <algorithm>

#include "commands/files/find/primaries.h"

namespace shunt::commands::find {
namespace {

bool IsNot(std::string_view word) { return word == "!" || word == "-not"; }
bool IsAnd(std::string_view word) { return word == "-a" || word == "-and"; }
bool IsOr(std::string_view word) { return word == "-o" || word == "-or"; }
bool IsBinary(std::string_view word) { return IsAnd(word) || IsOr(word) || word == ","; }

bool IsOperator(std::string_view word) {
  return IsBinary(word) || IsNot(word) || word == "(" || word == ")";
}

// With its last word, ";" or "+". More than there are, if that is missing.
std::size_t CommandLength(std::string_view name, std::span<const std::string> words) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] == ";" && i == 0) Die("invalid argument `;' to `{}'", name);
    const bool ends_batch =
        words[i] == "+" && i > 0 && words[i - 1].contains("{}") && name.starts_with("-exec");
    if (words[i] == ";" || ends_batch) return i + 1;
  }
  return words.size() + 1;
}

std::size_t ArgumentCount(std::string_view name, std::span<const std::string> words) {
  if (IsOperator(name)) return 0;
  if (!StartsExpression(name)) Die("paths must precede expression: `{}'", name);
  const Primary* primary = FindPrimary(name);
  if (primary == nullptr) Die("unknown predicate `{}'", name);
  switch (primary->takes) {
    case Primary::Takes::kNothing: return 0;
    case Primary::Takes::kFileAndFormat: return 2;
    case Primary::Takes::kCommand: return CommandLength(name, words);
    default: return 1;
  }
}

bool Has(std::span<const Term> terms, std::string_view name) {
  return std::ranges::find(terms, name, &Term::name) != terms.end();
}

}  // namespace

const Primary* FindPrimary(std::string_view name) {
  if (IsTimeComparison(name)) name = "-newer";
  for (const std::span<const Primary> group : {Tests(), Actions(), Options(), TimeTests()}) {
    const auto found = std::ranges::find(group, name, &Primary::name);
    if (found != group.end()) return &*found;
  }
  return nullptr;
}

bool StartsExpression(std::string_view word) {
  return (word.size() > 1 && word.front() == '-') || word == "(" || word == "!";
}

Term TakeTerm(std::span<const std::string>& words) {
  const std::string_view name = words.front();
  words = words.subspan(1);
  const std::size_t count = ArgumentCount(name, words);
  if (count > words.size()) Die("missing argument to `{}'", name);
  const Term term{name, words.first(count)};
  words = words.subspan(count);
  return term;
}

Expression::Expression(Search& search, std::span<const std::string> words) : search_(search) {
  while (!words.empty()) {
    const std::string& word = words.front();
    if (!terms_.empty() && !StartsExpression(word) && !IsOperator(word) &&
        search.ctx.files.Stat(word)) {
      search.ctx.Warn("paths must precede expression: `{}'", word);
      Die("possible unquoted pattern after predicate `{}'?", terms_.back().name);
    }
    terms_.push_back(TakeTerm(words));
  }
  if (Has(terms_, "-delete") && Has(terms_, "-prune") && !Has(terms_, "-depth") &&
      !Has(terms_, "-d")) {
    Die("The -delete action automatically turns on -depth, but -prune does nothing when -depth is "
        "in effect.  If you want to carry on anyway, just explicitly use the -depth option.");
  }
  Node whole{Kind::kAnd};
  if (!terms_.empty()) whole.operands.push_back(ParseChain(Kind::kList));
  if (next_ < terms_.size()) Die("you have too many ')'");
  if (prints_) {
    terms_.push_back({"-print"});
    whole.operands.push_back(ParseOperand());
  }
  Add(std::move(whole));
}

// Operands with the operator of `kind` between them. Each kind binds less than the next.
std::size_t Expression::ParseChain(Kind kind) {
  Node chain{kind};
  do {
    chain.operands.push_back(kind == Kind::kAnd
                                 ? ParseOperand()
                                 : ParseChain(kind == Kind::kList ? Kind::kOr : Kind::kAnd));
  } while (TakeOperator(kind));
  return chain.operands.size() == 1 ? chain.operands.front() : Add(std::move(chain));
}

bool Expression::TakeOperator(Kind kind) {
  if (next_ == terms_.size()) return false;
  const std::string_view word = terms_[next_].name;
  if (kind == Kind::kAnd && !IsBinary(word)) return word != ")";
  const bool matches = kind == Kind::kAnd  ? IsAnd(word)
                       : kind == Kind::kOr ? IsOr(word)
                                           : word == ",";
  if (matches) ++next_;
  return matches;
}

std::size_t Expression::ParseOperand() {
  CheckStack();
  const std::string_view before = next_ == 0 ? "" : terms_[next_ - 1].name;
  if (next_ == terms_.size()) Die("expected an expression after '{}'", before);
  const Term& term = terms_[next_++];
  if (IsBinary(term.name)) {
    Die("invalid expression; you have used a binary operator '{}' with nothing before it.",
        term.name);
  }
  if (term.name == ")") Die("expected an expression between '{}' and ')'", before);
  if (term.name == "(") return ParseGroup();
  if (IsNot(term.name)) return Add({Kind::kNot, {ParseOperand()}});
  const Primary& primary = *FindPrimary(term.name);
  prints_ &= !primary.replaces_print;
  // Whenever a batch has run, the walk forgets what it knows.
  const bool is_batched = term.name == "-exec" && term.arguments.back() == "+";
  search_.may_change_files |= primary.may_change_files && !is_batched;
  return Add({Kind::kPrimary, {}, primary.compile(search_, term), NeedsOf(term.name)});
}

std::size_t Expression::ParseGroup() {
  if (next_ == terms_.size()) {
    Die("invalid expression; expected to find a ')' but didn't see one. Perhaps you need an extra "
        "predicate after '('");
  }
  if (terms_[next_].name == ")") {
    Die("invalid expression; empty parentheses are not allowed.");
  }
  const std::size_t inside = ParseChain(Kind::kList);
  if (next_++ == terms_.size()) {
    Die("invalid expression; I was expecting to find a ')' somewhere but did not see one.");
  }
  return inside;
}

Expression::Needs Expression::NeedsOf(std::string_view primary) {
  const auto is_any = [primary](auto... names) { return ((primary == names) || ...); };
  if (is_any("-name", "-iname", "-path", "-ipath", "-regex", "-iregex")) return Needs::kName;
  return primary.starts_with("-newer") || is_any("-mtime", "-mmin", "-ctime", "-cmin", "-atime",
                                                 "-amin", "-size", "-perm", "-empty", "-type")
             ? Needs::kStatus
             : Needs::kMore;
}

// As in GNU's, tests of the name go ahead of those that may take a system call.
std::size_t Expression::Add(Node node) {
  const auto needs_of = [this](std::size_t operand) { return nodes_[operand].needs; };
  for (const std::size_t operand : node.operands)
    node.needs = std::max(node.needs, needs_of(operand));
  for (auto start = node.operands.begin();
       node.kind == Kind::kAnd && start != node.operands.end();) {
    const auto end = std::ranges::find(start, node.operands.end(), Needs::kMore, needs_of);
    std::ranges::stable_sort(start, end, {}, needs_of);
    start = end == node.operands.end() ? end : end + 1;
  }
  nodes_.push_back(std::move(node));
  return nodes_.size() - 1;
}

void Expression::Evaluate() const { Evaluate(nodes_.size() - 1); }

bool Expression::Evaluate(std::size_t index) const {
  const Node& node = nodes_[index];
  if (node.kind == Kind::kPrimary) return node.predicate();
  CheckStack();
  bool value = false;
  for (const std::size_t operand : node.operands) {
    value = Evaluate(operand);
    if (search_.quit || node.kind == (value ? Kind::kOr : Kind::kAnd)) break;
  }
  return value != (node.kind == Kind::kNot);
}

}  // namespace shunt::commands::find
