#include "shell/expand/arithmetic.h"

#include "base/text/text.h"
#include "shell/errors.h"
#include "shell/expand/expand.h"
#include "shell/expand/expander.h"
#include "shell/shell.h"
#include "shell/variables/access.h"
#include "shell/variables/plain_text.h"
#include "syntax/parser.h"

namespace shunt::shell {
namespace {

using syntax::Expression;
using syntax::Operator;

constexpr int kDeepestRecursion = 1024;
constexpr size_t kMostOperands = 12;

// The message is empty if it has been printed already.
struct ArithmeticError {
  std::string message;
};

// Evaluation has come to the place where parsing failed.
struct MistakeReached {};

// A number that needs no parser: short, and without the leading zero of another base.
std::optional<int64_t> ReadDecimal(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative) text.remove_prefix(1);
  if (text.empty() || text.size() > 18 || (text.front() == '0' && text.size() > 1)) {
    return std::nullopt;
  }
  int64_t value = 0;
  for (const char c : text) {
    if (!IsDigit(c)) return std::nullopt;
    value = value * 10 + (c - '0');
  }
  return is_negative ? -value : value;
}

// Overflow wraps around, as in bash, so the work is done on unsigned numbers.
int64_t Wrap(uint64_t value) { return static_cast<int64_t>(value); }

int64_t Power(uint64_t base, int64_t exponent) {
  uint64_t result = 1;
  for (; exponent > 0; exponent >>= 1, base *= base) {
    if ((exponent & 1) != 0) result *= base;
  }
  return Wrap(result);
}

int64_t EvaluateText(Shell& shell, std::string_view text, int depth);

class Evaluator {
 public:
  Evaluator(Shell& shell, std::string_view text, int depth)
      : shell_(shell), text_(text), depth_(depth) {}

  // Expands the operands of a compiled expression. False unless each is a decimal number.
  bool LoadOperands(syntax::Nodes<const syntax::Parameter*> operands) {
    if (operands.size() > kMostOperands) return false;
    sources_ = operands;
    int64_t* next = operands_.data();
    for (const syntax::Parameter* operand : operands) {
      const Text* text = IsBareVariable(*operand) ? FindPlainText(shell_, operand->name) : nullptr;
      const std::optional<int64_t> number =
          text != nullptr ? ReadDecimal(text->view())
                          : ReadDecimal(ExpandParameterToString(shell_, *operand));
      // Two minus signs that meet may be a decrement.
      if (!number.has_value() || (*number < 0 && FollowsMinus(*operand))) return false;
      *next++ = *number;
    }
    return true;
  }

  int64_t Value(const Expression& node) {
    if (node.op == Operator::kNumber) return node.number;
    CheckStack();
    switch (node.op) {
      case Operator::kMistake: throw MistakeReached();
      case Operator::kOperand: return operands_[node.number];
      case Operator::kVariable: return Load(node);
      case Operator::kAssign: return Assign(node);
      case Operator::kPreIncrement: return Wrap(Step(node, 1) + 1);
      case Operator::kPreDecrement: return Wrap(Step(node, -1) - 1);
      case Operator::kPostIncrement: return Wrap(Step(node, 1));
      case Operator::kPostDecrement: return Wrap(Step(node, -1));
      case Operator::kNegate: return Wrap(-static_cast<uint64_t>(Value(*node.left)));
      case Operator::kNot: return Value(*node.left) == 0;
      case Operator::kComplement: return ~Value(*node.left);
      case Operator::kAnd: return Value(*node.left) != 0 && Value(*node.right) != 0;
      case Operator::kOr: return Value(*node.left) != 0 || Value(*node.right) != 0;
      case Operator::kConditional:
        return Value(Value(*node.condition) != 0 ? *node.left : *node.right);
      default: break;
    }
    const int64_t left = Value(*node.left);
    return Combine(node, node.op, left, Value(*node.right));
  }

 private:
  bool FollowsMinus(const syntax::Parameter& operand) const {
    return text_.substr(0, operand.text.data() - text_.data()).ends_with('-');
  }

  int64_t Combine(const Expression& node, Operator op, int64_t left, int64_t right) const {
    const auto bits = static_cast<uint64_t>(left);
    switch (op) {
      case Operator::kAdd: return Wrap(bits + right);
      case Operator::kSubtract: return Wrap(bits - right);
      case Operator::kMultiply: return Wrap(bits * right);
      case Operator::kDivide:
      case Operator::kRemainder:
        if (right == 0) Fail(node, "division by 0");
        if (right == -1) return op == Operator::kDivide ? Wrap(-bits) : 0;
        return op == Operator::kDivide ? left / right : left % right;
      case Operator::kPower:
        if (right < 0) Fail(node, "exponent less than 0");
        return Power(bits, right);
      case Operator::kShiftLeft: return Wrap(bits << (right & 63));
      case Operator::kShiftRight: return left >> (right & 63);
      case Operator::kLess: return left < right;
      case Operator::kLessEqual: return left <= right;
      case Operator::kGreater: return left > right;
      case Operator::kGreaterEqual: return left >= right;
      case Operator::kEqual: return left == right;
      case Operator::kNotEqual: return left != right;
      case Operator::kBitAnd: return left & right;
      case Operator::kBitXor: return left ^ right;
      case Operator::kBitOr: return left | right;
      default: return right;
    }
  }

  [[noreturn]] void Fail(const Expression& node, std::string_view problem) const {
    const std::string_view shown = text_.substr(text_.find_first_not_of(" \t\n"));
    std::string token = WithOperands(node.rest);
    if (node.op == Operator::kPower && token.starts_with('-')) token.erase(0, 1);
    throw ArithmeticError{
        fmt::format("{}: {} (error token is \"{}\")", WithOperands(shown), problem, token)};
  }

  // The end of the text, as it would be after its expansions.
  std::string WithOperands(std::string_view end) const {
    std::string text;
    for (size_t index = 0; index < sources_.size(); ++index) {
      const std::string_view source = sources_[index]->text;
      if (source.data() < end.data()) continue;
      const size_t gap = source.data() - end.data();
      text.append(end.substr(0, gap)).append(Decimal(operands_[index]).view());
      end.remove_prefix(gap + source.size());
    }
    return text += end;
  }

  int64_t Load(const Expression& node) {
    if (node.subscript == nullptr) {
      if (const Text* text = FindPlainText(shell_, node.name)) {
        if (const int64_t* const number = text->number()) return *number;
        return EvaluateText(shell_, text->view(), depth_ + 1);
      }
    }
    return Load(Locate(shell_, node.name, node.subscript));
  }

  int64_t Load(const Place& place) {
    const Variable* variable = Inspect(shell_, place);
    if (shell_.options.nounset && (variable == nullptr || !variable->is_set)) {
      AbortShell(shell_, "{}: unbound variable", place.name.text);
    }
    if (place.part == Place::Part::kBadSubscript) {
      Warn(shell_, "{}: bad array subscript", place.name.text);
    }
    return EvaluateText(shell_, Read(variable, place).value_or(""), depth_ + 1);
  }

  // Sets the node's variable to `change` of its value, and evaluates its subscript only once.
  template <typename Change>
  int64_t Update(const Expression& node, Change change) {
    if (node.subscript == nullptr) return Save(node, change(Load(node)));
    const Place place = Locate(shell_, node.name, node.subscript);
    return Save(place, change(Load(place)));
  }

  int64_t Save(const Expression& node, int64_t value) {
    if (node.subscript != nullptr) return Save(Locate(shell_, node.name, node.subscript), value);
    if (Text* text = FindWritableText(shell_, node.name)) {
      text->SetNumber(value);
    } else if (!SetVariable(shell_, node.name, Decimal(value).view())) {
      throw ArithmeticError();
    }
    return value;
  }

  int64_t Save(const Place& place, int64_t value) {
    const bool is_stored = Store(shell_, place, std::string(Decimal(value).view()));
    if (!is_stored && place.part != Place::Part::kBadSubscript) throw ArithmeticError();
    return value;
  }

  int64_t Assign(const Expression& node) {
    if (node.combine == Operator::kAssign) return Save(node, Value(*node.right));
    return Update(
        node, [&](int64_t old) { return Combine(node, node.combine, old, Value(*node.right)); });
  }

  // Returns the value from before.
  uint64_t Step(const Expression& node, uint64_t step) {
    return Update(node, [step](int64_t old) { return Wrap(old + step); }) - step;
  }

  Shell& shell_;
  std::string_view text_;
  int depth_;
  syntax::Nodes<const syntax::Parameter*> sources_;
  std::array<int64_t, kMostOperands> operands_;
};

// bash evaluates as it reads, so under `set -u` an unbound name up to the token of a syntax error
// ends the shell first.
void RequireBound(Shell& shell, std::string_view text, std::string_view message) {
  constexpr std::string_view kLead = "(error token is \"";
  const size_t rest = message.size() - message.rfind(kLead) - kLead.size() - 2;
  const auto is_in_word = [](char c) { return IsAlnum(c) || c == '_' || c == '#'; };
  for (size_t at = 0; at < text.size() && at + rest <= text.size(); ++at) {
    const std::string_view word(text.begin() + at,
                                std::find_if_not(text.begin() + at, text.end(), is_in_word));
    at += word.size();
    const std::string_view after = TrimSpace(text.substr(at));
    if (!syntax::IsName(word) || (after.starts_with('=') && !after.starts_with("=="))) continue;
    const Variable* variable = Inspect(shell, Locate(shell, word));
    if (variable == nullptr || !variable->is_set) AbortShell(shell, "{}: unbound variable", word);
  }
}

int64_t ParseAndEvaluate(Shell& shell, std::string_view text, int depth) {
  CheckBudget();
  if (depth >= kDeepestRecursion) {
    throw ArithmeticError{
        fmt::format("{0}: expression recursion level exceeded (error token is \"{0}\")", text)};
  }
  const auto arena = std::make_shared<syntax::Arena>();
  // `text` may be the value of a variable that the expression changes.
  const std::string_view copy = arena->Copy(text);
  const auto [expression, mistake] = syntax::ParseArithmetic(*arena, copy);
  const MemoryCharge charge(arena->bytes());
  try {
    return Evaluator(shell, copy, depth).Value(*expression);
  } catch (const MistakeReached&) {
    if (shell.options.nounset) RequireBound(shell, copy, mistake);
    throw ArithmeticError{mistake};
  }
}

int64_t EvaluateText(Shell& shell, std::string_view text, int depth) {
  if (const std::optional<int64_t> number = ReadDecimal(text)) return *number;
  return text.empty() ? 0 : ParseAndEvaluate(shell, text, depth);
}

int64_t EvaluateTree(Shell& shell, const syntax::Arithmetic& arithmetic) {
  if (arithmetic.compiled != nullptr) {
    Evaluator evaluator(shell, arithmetic.word.text, 0);
    if (evaluator.LoadOperands(arithmetic.operands)) return evaluator.Value(*arithmetic.compiled);
  }
  return EvaluateText(shell, ExpandArithmeticText(shell, arithmetic), 0);
}

void Report(const Shell& shell, const ArithmeticError& error, std::string_view command = "") {
  if (error.message.empty()) return;
  Warn(shell, "{}{}{}", command, command.empty() ? "" : ": ", error.message);
}

[[noreturn]] void Abort(const Shell& shell, const ArithmeticError& error, ShellError::Reach reach,
                        std::string_view about = "") {
  Report(shell, error, about);
  throw ShellError{reach, /*is_arithmetic=*/true};
}

}  // namespace

int64_t Evaluate(Shell& shell, const syntax::Arithmetic& arithmetic, std::string_view about) {
  try {
    return EvaluateTree(shell, arithmetic);
  } catch (const ArithmeticError& error) {
    Abort(shell, error, ShellError::Reach::kStatement, about);
  }
}

int64_t EvaluateSubscript(Shell& shell, const syntax::Subscript& subscript) {
  try {
    // Single quotes stay in the text, and are an error there.
    if (subscript.word.text.starts_with('\'')) return EvaluateText(shell, subscript.word.text, 0);
    return EvaluateTree(shell, subscript);
  } catch (const ArithmeticError& error) {
    Abort(shell, error, ShellError::Reach::kInput);
  }
}

int64_t EvaluateInteger(Shell& shell, std::string_view text) {
  try {
    return EvaluateText(shell, text, 0);
  } catch (const ArithmeticError& error) {
    Abort(shell, error, ShellError::Reach::kInput);
  }
}

std::string AddIntegers(Shell& shell, std::string_view left, std::string_view right) {
  const auto base = static_cast<uint64_t>(EvaluateInteger(shell, left));
  return std::to_string(Wrap(base + EvaluateInteger(shell, right)));
}

std::optional<int64_t> TryEvaluate(Shell& shell, const syntax::Arithmetic& arithmetic) {
  try {
    return EvaluateTree(shell, arithmetic);
  } catch (const ArithmeticError& error) {
    Report(shell, error, "((");
    return std::nullopt;
  }
}

std::optional<int64_t> TryEvaluate(Shell& shell, std::string_view text, std::string_view command) {
  try {
    return EvaluateText(shell, text, 0);
  } catch (const ArithmeticError& error) {
    Report(shell, error, command);
    return std::nullopt;
  }
}

// What an expansion gives inside a subscript is quoted, since the subscript is expanded again.
std::string ExpandArithmeticText(Shell& shell, const syntax::Arithmetic& arithmetic) {
  std::string text;
  int open_brackets = 0;
  for (const syntax::Part& part : arithmetic.word.parts) {
    if (part.kind == syntax::PartKind::kLiteral) {
      for (const char c : part.text) open_brackets += c == '[' ? 1 : c == ']' ? -1 : 0;
      text += part.text;
      continue;
    }
    const std::string value = ExpandQuotedParts(shell, {&part, 1});
    RequireMemory(text.size() + 2 * value.size());
    for (const char c : value) {
      if (open_brackets > 0 && std::string_view("[]$`\\'\"~").contains(c)) text += '\\';
      text += c;
    }
  }
  return text;
}

}  // namespace shunt::shell
