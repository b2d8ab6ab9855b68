#include "base/regex/regex.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "commands/text/big_integer.h"
#include "toolkit/inputs.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  std::vector<std::string> words;
};

enum Level { kOr, kAnd, kComparison, kSum, kProduct, kMatch, kOperand };

Level LevelOf(std::string_view word) {
  if (word == "|") return kOr;
  if (word == "&") return kAnd;
  if (word == "+" || word == "-") return kSum;
  if (word == "*" || word == "/" || word == "%") return kProduct;
  if (word == ":") return kMatch;
  for (const std::string_view comparison : {"<", "<=", "=", "==", "!=", ">=", ">"}) {
    if (word == comparison) return kComparison;
  }
  return kOperand;
}

bool IsNull(std::string_view value) {
  if (value.size() > 1 && value[0] == '-') value.remove_prefix(1);
  return value.find_first_not_of('0') == std::string_view::npos;
}

bool Holds(const std::string& left, std::string_view op, const std::string& right) {
  const auto left_number = BigInteger::Parse(left);
  const auto right_number = BigInteger::Parse(right);
  const auto order = left_number && right_number ? *left_number <=> *right_number : left <=> right;
  if (op == "!=") return order != 0;
  return op.contains(order < 0 ? '<' : order > 0 ? '>' : '=');
}

BigInteger Calculate(std::string_view left_text, char op, std::string_view right_text) {
  const auto left = BigInteger::Parse(left_text);
  const auto right = BigInteger::Parse(right_text);
  if (!left || !right) Die("non-integer argument");
  if (op == '+') return *left + *right;
  if (op == '-') return *left - *right;
  if (op == '*') return *left * *right;
  if (right->is_zero()) Die("division by zero");
  return op == '/' ? *left / *right : *left % *right;
}

// What is not a positive number counts as 0.
std::size_t ToSize(std::string_view text) {
  const auto number = BigInteger::Parse(text);
  return !number || number->is_negative() ? 0 : number->ToInt64().value_or(INT64_MAX);
}

// Evaluates as it parses. Where `live` is false, the value is not needed and nothing can fail but
// the syntax.
class Evaluator {
 public:
  Evaluator(std::span<const std::string> words, bool bytes) : words_(words), bytes_(bytes) {}

  std::string EvaluateAll() {
    std::string value = Binary(kOr, true);
    if (!done()) Die("syntax error: unexpected argument {}", QuoteValue(words_[next_]));
    return value;
  }

 private:
  bool done() const { return next_ == words_.size(); }

  bool Accept(std::string_view word) {
    if (done() || words_[next_] != word) return false;
    ++next_;
    return true;
  }

  const std::string& Take() {
    if (done()) Die("syntax error: missing argument after {}", QuoteValue(words_.back()));
    return words_[next_++];
  }

  std::string Binary(int level, bool live) {
    if (level == kOperand) return Operand(live);
    std::string left = Binary(level + 1, live);
    while (!done() && LevelOf(words_[next_]) == level) {
      CheckBudget();
      const std::string& op = Take();
      const bool decided = level <= kAnd && IsNull(left) == (level == kAnd);
      const std::string right = Binary(level + 1, live && !decided);
      if (live) left = Apply(left, op, right);
    }
    return left;
  }

  std::string Apply(const std::string& left, std::string_view op, const std::string& right) const {
    switch (LevelOf(op)) {
      case kOr: return !IsNull(left) ? left : !IsNull(right) ? right : "0";
      case kAnd: return IsNull(left) || IsNull(right) ? "0" : left;
      case kComparison: return Holds(left, op, right) ? "1" : "0";
      case kMatch: return Match(left, right);
      default: return Calculate(left, op[0], right).ToString();
    }
  }

  std::string Operand(bool live) {
    CheckStack();
    const std::string& word = Take();
    if (word == "+") return Take();
    if (word == "(") return Group(live);
    if (word == ")") Die("syntax error: unexpected ')'");
    if (word == "length") return std::to_string(Length(Operand(live)));
    if (word != "match" && word != "index" && word != "substr") return word;
    const std::string text = Operand(live);
    const std::string second = Operand(live);
    if (word == "match") return live ? Match(text, second) : text;
    if (word == "index") return std::to_string(Index(text, second));
    const std::size_t start = ToSize(second);
    const std::size_t count = ToSize(Operand(live));
    if (start == 0) return {};
    const std::string_view rest = std::string_view(text).substr(Offset(text, start - 1));
    return std::string(rest.substr(0, Offset(rest, count)));
  }

  std::string Group(bool live) {
    std::string value = Binary(kOr, live);
    if (done()) Die("syntax error: expecting ')' after {}", QuoteValue(words_.back()));
    if (!Accept(")")) Die("syntax error: expecting ')' instead of {}", QuoteValue(words_[next_]));
    return value;
  }

  std::string Match(std::string_view text, std::string_view pattern) const {
    const auto regex =
        Regex::Compile(pattern, {.syntax = RegexSyntax::kGrepBasic, .bytes = bytes_});
    if (!regex) Die("{}", regex.error().message);
    std::vector<RegexSpan> groups;
    const bool matched = regex->Search(text, 0, groups) && groups[0].begin == 0;
    if (regex->group_count() > 0) return std::string(matched ? groups[1].In(text) : "");
    return std::to_string(matched ? Length(groups[0].In(text)) : 0);
  }

  std::size_t Index(std::string_view text, std::string_view wanted) const {
    for (std::size_t position = 1; !text.empty(); ++position) {
      CheckBudget();
      const std::size_t size = bytes_ ? 1 : DecodeRune(text).size;
      if (wanted.contains(text.substr(0, size))) return position;
      text.remove_prefix(size);
    }
    return 0;
  }

  std::size_t Length(std::string_view text) const {
    return bytes_ ? text.size() : CountRunes(text);
  }
  std::size_t Offset(std::string_view text, std::size_t index) const {
    return bytes_ ? std::min(index, text.size()) : RuneOffset(text, index);
  }

  const std::span<const std::string> words_;
  const bool bytes_;
  std::size_t next_ = 0;
};

int Run(Context& ctx, const Args& args) {
  std::span<const std::string> words = args.words;
  if (!words.empty() && words[0] == "--") words = words.subspan(1);
  if (words.empty()) DieWithUsage("missing operand");
  const std::string value = Evaluator(words, UsesByteLocale(ctx.env)).EvaluateAll();
  ctx.out.WriteLine(value);
  return IsNull(value) ? 1 : 0;
}

}  // namespace

Command Expr() {
  return Spec<Args>("expr", "EXPRESSION", "Print the value of EXPRESSION.")
      .Operands(&Args::words, Role::kText)
      .ParsedAs(Command::Parsing::kNone)
      .FailsWith(2)
      .Details(
          "Operators, the loosest first: |, &, < <= = != >= >, + -, * / %, and STRING : REGEX.\n"
          "Operands: ( EXPRESSION ), match STRING REGEX, substr STRING POS LENGTH,\n"
          "index STRING CHARS, length STRING, and + WORD for a word that looks like an operator.\n"
          "The status is 1 if the value is empty or 0, and 2 if the expression is invalid.")
      .Runs(Run);
}

}  // namespace shunt::commands
