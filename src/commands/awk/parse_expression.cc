#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/regex/regex.h"
#include "commands/awk/parser.h"

namespace shunt::commands::awk {
namespace {

constexpr std::string_view kArithmetic = "+-*/%^";  // In the order of Op, from kAdd.

}  // namespace

Node* Parser::ParseExpression() {
  Node* const condition = ParseBinary(kOr);
  if (!Accept("?")) return condition;
  SkipNewlines();
  Node* const then = ParseExpression();
  Expect(":");
  SkipNewlines();
  return Make(Kind::kChoice, {condition, then, ParseExpression()});
}

Node* Parser::ParseEnclosed() {
  const bool was_in_print = std::exchange(in_print_, false);
  Node* const node = ParseExpression();
  in_print_ = was_in_print;
  return node;
}

std::vector<Node*> Parser::ParseList(std::string_view closer) {
  std::vector<Node*> items{ParseEnclosed()};
  while (Accept(",")) {
    SkipNewlines();
    items.push_back(ParseEnclosed());
  }
  Expect(closer);
  return items;
}

Parser::Level Parser::OperatorLevel() const {
  const Token& token = Peek();
  if (token.kind == Token::Kind::kEnd) return kNoOperator;
  if (token.kind != Token::Kind::kSymbol) return kConcat;
  const std::string_view text = token.text;
  if (text == "||") return kOr;
  if (text == "&&") return kAnd;
  if (text == "in") return kIn;
  if (text == "~" || text == "!~") return kMatch;
  if (text == ">") return in_print_ ? kNoOperator : kCompare;
  if (text == "<" || text == "<=" || text == ">=" || text == "==" || text == "!=") return kCompare;
  if (text == "|" || text == "|&") return At("getline", 1) && !in_print_ ? kPipe : kNoOperator;
  if (text == "+" || text == "-") return kSum;
  if (text == "*" || text == "/" || text == "%") return kProduct;
  const bool starts_operand = text == "$" || text == "(" || text == "!" || text == "++" ||
                              text == "--" || text == "@" || text == "getline";
  return starts_operand ? kConcat : kNoOperator;
}

Node* Parser::ParseBinary(Level least) {
  Node* left = ParseUnary();
  for (Level level = OperatorLevel(); level != kNoOperator && level >= least;
       level = OperatorLevel()) {
    if (level == kCompare && left->kind == Kind::kCompare) Unexpected();
    left = ParseOperator(level, left);
  }
  return left;
}

Node* Parser::ParseOperator(Level level, Node* left) {
  const auto tighter = static_cast<Level>(level + 1);
  if (level == kConcat) {
    std::vector<Node*> parts{left};
    while (OperatorLevel() == kConcat) parts.push_back(ParseBinary(tighter));
    return Make(Kind::kConcat, std::move(parts));
  }
  const std::string& symbol = Take().text;
  switch (level) {
    case kOr:
    case kAnd:
      SkipNewlines();
      return Make(level == kOr ? Kind::kOr : Kind::kAnd, {left, ParseBinary(tighter)});
    case kIn: return Make(Kind::kIn, {left, ParseArray()});
    case kMatch: {
      Node* const match = Make(Kind::kMatch, {left, ParseBinary(tighter)});
      return symbol == "~" ? match : Make(Kind::kNot, {match});
    }
    case kCompare: {
      Node* const comparison = Make(Kind::kCompare, {left, ParseBinary(tighter)});
      comparison->text = symbol;
      return comparison;
    }
    case kPipe: return ParseGetline(symbol == "|" ? Redirect::kPipe : Redirect::kCoprocess, left);
    default: return MakeArithmetic(Kind::kBinary, symbol.front(), left, ParseBinary(tighter));
  }
}

Node* Parser::MakeArithmetic(Kind kind, char symbol, Node* left, Node* right) {
  const bool by_zero = kind == Kind::kBinary && right->kind == Kind::kNumber && right->number == 0;
  if (by_zero && symbol == '/') DieOfError(right->position, "division by zero attempted");
  if (by_zero && symbol == '%') DieOfError(right->position, "division by zero attempted in `%'");
  Node* const node = Make(kind, {left, right});
  node->op = static_cast<Op>(static_cast<std::size_t>(Op::kAdd) + kArithmetic.find(symbol));
  return node;
}

Node* Parser::ParseUnary() {
  CheckStack();
  if (Accept("!")) return Make(Kind::kNot, {ParseUnary()});
  if (At("-") || At("+")) {
    const bool negates = Take().text == "-";
    Node* const operand = ParseUnary();
    if (operand->kind == Kind::kNumber) return negates ? MakeNumber(-operand->number) : operand;
    Node* const node = Make(Kind::kUnary, {operand});
    node->op = negates ? Op::kNegate : Op::kToNumber;
    return node;
  }
  Node* const base = ParsePostfix();
  return Accept("^") ? MakeArithmetic(Kind::kBinary, '^', base, ParseUnary()) : base;
}

// An assignment binds to the target just before it, as in `a && b = c`.
Node* Parser::ParsePostfix() {
  Node* const operand = ParsePrimary();
  if (!operand->IsAssignable() || Peek().kind != Token::Kind::kSymbol) return operand;
  if (Accept("++")) return Make(Kind::kPostAdd, {operand, MakeNumber(1)});
  if (Accept("--")) return Make(Kind::kPostAdd, {operand, MakeNumber(-1)});
  if (Accept("=")) return Make(Kind::kAssign, {operand, ParseExpression()});
  const std::string& symbol = Peek().text;
  if (!symbol.ends_with('=') || !kArithmetic.contains(symbol.front())) return operand;
  Take();
  return MakeArithmetic(Kind::kUpdate, symbol.front(), operand, ParseExpression());
}

Node* Parser::ParsePrimary() {
  CheckStack();
  switch (Peek().kind) {
    case Token::Kind::kNumber: return MakeNumber(Take().number);
    case Token::Kind::kString: return ParseLiteral(Kind::kString);
    case Token::Kind::kRegex: return ParseLiteral(Kind::kRegex);
    case Token::Kind::kName: return ParseVariable();
    case Token::Kind::kCall: return ParseCall(Kind::kCall);
    case Token::Kind::kBuiltin: return ParseBuiltin();
    default: break;
  }
  if (Accept("$")) return ParseField();
  if (Accept("(")) return ParseGroup();
  if (At("getline")) return ParseGetline(Redirect::kNone, nullptr);
  if (At("++") || At("--")) {
    const double amount = Take().text == "++" ? 1 : -1;
    Node* const target = ParsePrimary();
    if (!target->IsAssignable()) DieOfSyntax(target->position, "syntax error");
    return MakeArithmetic(Kind::kUpdate, '+', target, MakeNumber(amount));
  }
  Expect("@");
  if (Peek().kind == Token::Kind::kRegex) return ParseLiteral(Kind::kTypedRegex);
  if (Peek().kind != Token::Kind::kCall) Unexpected();
  return ParseCall(Kind::kCallByName);
}

Node* Parser::ParseLiteral(Kind kind) {
  const Token& token = Take();
  if (kind != Kind::kString) {
    const auto regex = Regex::Compile(token.text, {.syntax = RegexSyntax::kAwk});
    if (!regex)
      DieOfError(token.position, fmt::format("{}: /{}/", regex.error().message, token.text));
  }
  Node* const node = Make(kind);
  node->text = token.text;
  return node;
}

Node* Parser::ParseField() {
  return Make(Kind::kField, {At("-") || At("+") || At("!") ? ParseUnary() : ParsePrimary()});
}

Node* Parser::ParseGroup() {
  std::vector<Node*> items = ParseList(")");
  if (items.size() == 1) return Make(Kind::kGroup, std::move(items));
  Node* const list = Make(Kind::kList, std::move(items));
  if (Accept("in")) return Make(Kind::kIn, {list, ParseArray()});
  if (!in_print_) Unexpected();
  return list;
}

Node* Parser::ParseVariable() {
  Node* node = MakeVariable(Take());
  while (Accept("[")) {
    NoteMayBeArray(*node);
    std::vector<Node*> parts = ParseList("]");
    node = Make(Kind::kElement, {node, parts.size() == 1 ? parts[0] : Make(Kind::kList, parts)});
  }
  return node;
}

Node* Parser::ParseArray() {
  if (Peek().kind != Token::Kind::kName) Unexpected();
  Node* const array = ParseVariable();
  NoteMayBeArray(*array);
  return array;
}

Node* Parser::ParseCall(Kind kind) {
  const Token& name = Take();
  Expect("(");
  std::vector<Node*> arguments = Accept(")") ? std::vector<Node*>() : ParseList(")");
  for (const Node* argument : arguments) NoteMayBeArray(*argument);
  if (kind == Kind::kCallByName) arguments.insert(arguments.begin(), MakeVariable(name));
  Node* const call = Make(kind, std::move(arguments));
  if (kind == Kind::kCall) call->index = FunctionIndex(name.text);
  return call;
}

Node* Parser::ParseBuiltin() {
  const Builtin builtin = Take().builtin;
  const Signature& signature = SignatureOf(builtin);
  std::vector<Node*> arguments;
  if (builtin != Builtin::kLength || At("(")) {
    Expect("(");
    if (!Accept(")")) arguments = ParseList(")");
  }
  const Position end = tokens_[next_ - 1].position;
  if (arguments.size() < signature.least || arguments.size() > signature.most) {
    DieOfSyntax(end, fmt::format("{} is invalid as number of arguments for {}", arguments.size(),
                                 signature.name));
  }
  const bool substitutes = builtin == Builtin::kSub || builtin == Builtin::kGsub;
  if (substitutes || builtin == Builtin::kGensub || builtin == Builtin::kLength) {
    if (arguments.size() < signature.most) arguments.push_back(MakeRecord());
  }
  if (substitutes && !arguments[2]->IsAssignable() && arguments[2]->kind > Kind::kString) {
    DieOfSyntax(end, fmt::format("{} third parameter is not a changeable object", signature.name));
  }
  for (std::size_t i = 0; i < std::min(arguments.size(), signature.parameters.size()); ++i) {
    if (signature.parameters[i] == 'a') NoteMayBeArray(*arguments[i]);
  }
  Node* const call = Make(Kind::kBuiltin, std::move(arguments));
  call->builtin = builtin;
  call->has_effects |= signature.changes_variables;
  return call;
}

Node* Parser::ParseGetline(Redirect redirect, Node* command) {
  const Position position = Take().position;
  Node* const target = Peek().kind == Token::Kind::kName || At("$") ? ParsePrimary() : nullptr;
  Node* source = command;
  if (redirect == Redirect::kNone && Accept("<")) {
    redirect = Redirect::kFile;
    source = ParseBinary(kSum);
  }
  if (source == nullptr && (phase_ == kBeginFile || phase_ == kEndFile)) {
    DieOfError(position, fmt::format("non-redirected `getline' invalid inside `{}' rule",
                                     kPhaseNames[phase_]));
  }
  Node* const node = Make(Kind::kGetline, {target, source});
  node->redirect = redirect;
  return node;
}

}  // namespace shunt::commands::awk
