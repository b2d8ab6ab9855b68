// The expressions of $(( )), by precedence climbing.
#include <algorithm>
#include <array>

#include "base/tasks/budget.h"
#include "syntax/grammar.h"

namespace shunt::syntax {
namespace {

struct Binary {
  std::string_view token;
  Operator op;
  int precedence;
  bool has_assignment;  // Whether token= exists.
};

// A token comes before its own prefixes.
constexpr std::array<Binary, 19> kBinaries = {{
    {"||", Operator::kOr, 1, false},           {"&&", Operator::kAnd, 2, false},
    {"|", Operator::kBitOr, 3, true},          {"^", Operator::kBitXor, 4, true},
    {"&", Operator::kBitAnd, 5, true},         {"==", Operator::kEqual, 6, false},
    {"!=", Operator::kNotEqual, 6, false},     {"<<", Operator::kShiftLeft, 8, true},
    {">>", Operator::kShiftRight, 8, true},    {"<=", Operator::kLessEqual, 7, false},
    {">=", Operator::kGreaterEqual, 7, false}, {"<", Operator::kLess, 7, false},
    {">", Operator::kGreater, 7, false},       {"+", Operator::kAdd, 9, true},
    {"-", Operator::kSubtract, 9, true},       {"**", Operator::kPower, 11, false},
    {"*", Operator::kMultiply, 10, true},      {"/", Operator::kDivide, 10, true},
    {"%", Operator::kRemainder, 10, true},
}};

constexpr std::string_view kSpaces = " \t\n";
constexpr std::string_view kOperatorCharacters = "()?:!~=,|&^<>+-*/%";

int DigitValue(char c, uint64_t base) {
  if (IsDigit(c)) return c - '0';
  if (c >= 'a' && c <= 'z') return c - 'a' + 10;
  if (c >= 'A' && c <= 'Z') return c - 'A' + (base <= 36 ? 10 : 36);
  return c == '@' ? 62 : 63;
}

class ExpressionParser {
 public:
  // `parts` are those of the word that spells `text`, if its expansions are still to be done.
  ExpressionParser(Arena& arena, std::string_view text, Nodes<Part> parts)
      : arena_(arena), text_(text), parts_(parts) {}

  const Expression* ParseAll() {
    if (Peek() == '\0' && rest().empty()) return arena_.New<Expression>();
    Expression* expression = ParseComma();
    if (rest().empty() && mistake_.empty()) return expression;
    return FailAfter(expression, "syntax error in expression");
  }

  const std::string& mistake() const { return mistake_; }
  const std::vector<const Parameter*>& operands() const { return operands_; }

  // Subscripts are expanded when they are reached, whereas bash expands all text first. That
  // shows only if the expression also changes a variable that a subscript expands.
  bool ChangesWhatItExpands() const {
    return std::ranges::any_of(changed_, [&](std::string_view name) {
      return std::ranges::any_of(expanding_subscripts_, [&](std::string_view subscript) {
        CheckBudget();
        return subscript.contains(name);
      });
    });
  }

 private:
  std::string_view rest() const { return text_.substr(position_); }

  // Moves to the next token and gives its first character.
  char Peek() {
    position_ = std::min(text_.find_first_not_of(kSpaces, position_), text_.size());
    if (position_ == text_.size()) return '\0';
    token_start_ = position_;
    return text_[position_];
  }

  bool Accept(std::string_view token) {
    if (Peek() != token.front() || !rest().starts_with(token)) return false;
    position_ += token.size();
    return true;
  }

  // Notes the first mistake, and drops the rest of the text.
  Expression* Fail(std::string_view problem) {
    if (mistake_.empty()) {
      mistake_ = std::string(text_.substr(text_.find_first_not_of(kSpaces))) + ": " +
                 std::string(problem) + " (error token is \"" +
                 std::string(text_.substr(token_start_)) + "\")";
    }
    position_ = text_.size();
    return arena_.New(Expression{.op = Operator::kMistake});
  }

  Expression* FailAfter(const Expression* done, std::string_view problem) {
    return arena_.New(Expression{.op = Operator::kComma, .left = done, .right = Fail(problem)});
  }

  const Binary* PeekBinary() {
    const char first = Peek();
    for (const Binary& binary : kBinaries) {
      if (binary.token.front() == first && rest().starts_with(binary.token)) return &binary;
    }
    return nullptr;
  }

  bool IsAssignment(const Binary& binary) const {
    return binary.has_assignment && rest().substr(binary.token.size()).starts_with('=');
  }

  Expression* ParseComma() {
    Expression* left = ParseAssignment();
    while (Accept(",")) {
      left =
          arena_.New(Expression{.op = Operator::kComma, .left = left, .right = ParseAssignment()});
    }
    return left;
  }

  Expression* ParseAssignment() {
    CheckStack();
    const bool starts_with_name = IsNameStart(Peek());
    Expression* target = ParseConditional();
    const Binary* binary = PeekBinary();
    if (binary == nullptr && Peek() != '=') return target;
    if (!starts_with_name || target->op != Operator::kVariable) {
      return FailAfter(target, "attempted assignment to non-variable");
    }
    position_ += binary == nullptr ? 1 : binary->token.size() + 1;
    if (binary != nullptr) target->combine = binary->op;
    Peek();
    target->rest = rest();
    target->right = ParseAssignment();
    return Changing(target, Operator::kAssign);
  }

  Expression* Changing(Expression* variable, Operator op) {
    if (variable->op == Operator::kMistake) return variable;
    variable->op = op;
    if (!parts_.empty()) changed_.push_back(variable->name.text);
    return variable;
  }

  Expression* ParseConditional() {
    CheckStack();
    Expression* condition = ParseBinary(1);
    if (!Accept("?")) return condition;
    if (Peek() == ':' || rest().empty()) return FailAfter(condition, "expression expected");
    const Expression* left = ParseComma();
    const Expression* right = !Accept(":")     ? Fail("`:' expected for conditional expression")
                              : Peek() == '\0' ? Fail("expression expected")
                                               : ParseConditional();
    return arena_.New(Expression{
        .op = Operator::kConditional, .condition = condition, .left = left, .right = right});
  }

  Expression* ParseBinary(int lowest) {
    Expression* left = ParseUnary();
    if (const char c = Peek();
        !rest().empty() && !IsNameCharacter(c) && !kOperatorCharacters.contains(c))
      return FailAfter(left, "syntax error: invalid arithmetic operator");
    while (const Binary* binary = PeekBinary()) {
      if (binary->precedence < lowest || IsAssignment(*binary)) break;
      position_ += binary->token.size();
      Peek();
      left = arena_.New(Expression{.op = binary->op, .left = left, .rest = rest()});
      left->right = ParseBinary(binary->precedence + (binary->op == Operator::kPower ? 0 : 1));
      // bash minds this even in a branch that is not taken.
      const Expression& right = *left->right;
      if (binary->op == Operator::kPower && right.op == Operator::kNegate &&
          right.left->op == Operator::kNumber && right.left->number > 0)
        return FailAfter(left->left, "exponent less than 0");
    }
    return left;
  }

  // Before anything but a name, ++ and -- are two signs.
  bool AtPrefixStep() const {
    if (!rest().starts_with("++") && !rest().starts_with("--")) return false;
    const size_t next = text_.find_first_not_of(kSpaces, position_ + 2);
    return next != std::string_view::npos && IsNameStart(text_[next]);
  }

  Expression* ParseUnary() {
    CheckStack();
    CheckBudget();
    const char c = Peek();
    if (AtPrefixStep()) {
      position_ += 2;
      return Changing(ParseVariable(),
                      c == '+' ? Operator::kPreIncrement : Operator::kPreDecrement);
    }
    if (c != '+' && c != '-' && c != '!' && c != '~') return ParsePrimary();
    ++position_;
    const Expression* operand = ParseUnary();
    if (c == '+') {
      return arena_.New(
          Expression{.op = Operator::kAdd, .left = arena_.New<Expression>(), .right = operand});
    }
    const Operator op = c == '-'   ? Operator::kNegate
                        : c == '!' ? Operator::kNot
                                   : Operator::kComplement;
    return arena_.New(Expression{.op = op, .left = operand});
  }

  Expression* ParsePrimary() {
    const char c = Peek();
    if (IsDigit(c)) return ParseNumber();
    if (IsNameStart(c)) {
      Expression* variable = ParseVariable();
      if (Accept("++")) return Changing(variable, Operator::kPostIncrement);
      if (Accept("--")) return Changing(variable, Operator::kPostDecrement);
      return variable;
    }
    if (Accept("(")) {
      Expression* inside = ParseComma();
      return Accept(")") ? inside : FailAfter(inside, "missing `)'");
    }
    return ParseOperand();
  }

  Expression* ParseOperand() {
    while (!parts_.empty() && next_part_ < parts_.size()) {
      const Part& part = parts_[next_part_++];
      if (part.kind != PartKind::kParameter || part.text.data() != rest().data()) continue;
      position_ += part.text.size();
      operands_.push_back(part.parameter);
      return arena_.New(Expression{.op = Operator::kOperand,
                                   .number = static_cast<int64_t>(operands_.size()) - 1});
    }
    return Fail("syntax error: operand expected");
  }

  Expression* ParseVariable() {
    Peek();
    const size_t start = position_;
    while (position_ < text_.size() && IsNameCharacter(text_[position_])) ++position_;
    Expression* variable = arena_.New(
        Expression{.op = Operator::kVariable, .name = text_.substr(start, position_ - start)});
    if (!rest().starts_with('[')) return variable;
    Parser parser(arena_, text_, position_);
    variable->subscript = parser.ParseBracketedSubscript();
    if (variable->subscript == nullptr) return Fail("bad array subscript");
    position_ = parser.position();
    const Word& inside = variable->subscript->word;
    if (!inside.is_constant) expanding_subscripts_.push_back(inside.text);
    return variable;
  }

  Expression* ParseNumber() {
    const size_t start = position_;
    const auto continues = [](char c) { return IsNameCharacter(c) || c == '#' || c == '@'; };
    while (position_ < text_.size() && continues(text_[position_])) ++position_;
    std::string_view digits = text_.substr(start, position_ - start);
    uint64_t base = 10;
    if (const size_t mark = digits.find('#'); mark != std::string_view::npos) {
      if (digits.front() == '0' || digits.rfind('#') != mark) return FailInNumber("invalid number");
      const std::optional<uint64_t> given = ReadDigits(digits.substr(0, mark), 10);
      if (!given) return FailInNumber("value too great for base");
      base = *given;
      if (base < 2 || base > 64) return FailInNumber("invalid arithmetic base");
      digits.remove_prefix(mark + 1);
      if (digits.empty()) return FailInNumber("invalid integer constant");
    } else if (digits.starts_with("0x") || digits.starts_with("0X")) {
      base = 16;
      digits.remove_prefix(2);
    } else if (digits.front() == '0') {
      base = 8;
    }
    const std::optional<uint64_t> value = ReadDigits(digits, base);
    return value ? arena_.New(Expression{.number = static_cast<int64_t>(*value)})
                 : FailInNumber("value too great for base");
  }

  // Overflow wraps around, as in bash.
  static std::optional<uint64_t> ReadDigits(std::string_view digits, uint64_t base) {
    uint64_t value = 0;
    for (const char c : digits) {
      const auto digit = static_cast<uint64_t>(DigitValue(c, base));
      if (digit >= base) return std::nullopt;
      value = value * base + digit;
    }
    return value;
  }

  Expression* FailInNumber(std::string_view problem) {
    text_ = text_.substr(0, position_);
    return Fail(problem);
  }

  Arena& arena_;
  std::string_view text_;
  Nodes<Part> parts_;
  size_t next_part_ = 0;
  size_t position_ = 0;
  size_t token_start_ = 0;
  std::string mistake_;
  std::vector<const Parameter*> operands_;
  std::vector<std::string_view> changed_;
  std::vector<std::string_view> expanding_subscripts_;
};

// Whether expanding `part` twice, or late, changes nothing.
bool IsHarmless(const Part& part) {
  if (part.kind == PartKind::kDoubleQuoted) return std::ranges::all_of(part.parts, IsHarmless);
  if (part.kind == PartKind::kLiteral || part.kind == PartKind::kQuoted) return true;
  if (part.kind != PartKind::kParameter) return false;
  const Parameter& parameter = *part.parameter;
  if (parameter.indirect) return false;
  if (parameter.op != ParameterOp::kNone && parameter.op != ParameterOp::kLength) return false;
  if (parameter.subscript == nullptr || parameter.subscript->all != 0) return true;
  return std::ranges::all_of(parameter.subscript->word.text,
                             [](char c) { return IsNameCharacter(c) || c == '$'; });
}

}  // namespace

void Compile(Arena& arena, Arithmetic& arithmetic) {
  const Word& word = arithmetic.word;
  if (!std::ranges::all_of(word.parts, IsHarmless)) return;
  try {
    ExpressionParser parser(arena, word.text, word.parts);
    const Expression* compiled = parser.ParseAll();
    if (!parser.mistake().empty() || parser.ChangesWhatItExpands()) return;
    arithmetic.compiled = compiled;
    arithmetic.operands = arena.CopyAll(Nodes<const Parameter*>(parser.operands()));
  } catch (const SyntaxError&) {
    // The error, if it is still one after expansion, belongs to the moment of evaluation.
  }
}

ParsedArithmetic ParseArithmetic(Arena& arena, std::string_view text) {
  try {
    ExpressionParser parser(arena, arena.Copy(text), {});
    return {parser.ParseAll(), parser.mistake()};
  } catch (SyntaxError& error) {
    return {arena.New(Expression{.op = Operator::kMistake}), std::move(error.message)};
  }
}

}  // namespace shunt::syntax
