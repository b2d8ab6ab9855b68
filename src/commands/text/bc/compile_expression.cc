#include "commands/text/bc/compiler.h"

namespace shunt::commands::bc {
namespace {

using Kind = Token::Kind;

// An assignment binds more tightly than a comparison, and a minus sign more than a power.
enum Level { kNone = -1, kOr, kAnd, kComparison, kSum, kProduct, kPower, kSign };

Level LevelOf(const Token& token) {
  if (token.kind != Kind::kSymbol) return kNone;
  const std::string_view op = token.text;
  if (op == "||") return kOr;
  if (op == "&&") return kAnd;
  if (op[0] == '<' || op[0] == '>' || op == "==" || op == "!=") return kComparison;
  if (op == "+" || op == "-") return kSum;
  if (op == "*" || op == "/" || op == "%") return kProduct;
  return op == "^" ? kPower : kNone;
}

bool IsAssignment(const Token& token) {
  return token.kind == Kind::kSymbol && token.text.ends_with('=') && LevelOf(token) == kNone;
}

}  // namespace

Compiler::Form Compiler::Expression(int level, bool may_be_array) {
  CheckStack();
  Form form = Operand(may_be_array);
  for (Level found; form != Form::kArray && (found = LevelOf(lexer_.Peek())) >= level;) {
    const std::string op = lexer_.Take().text;
    if (found <= kAnd) {
      ShortCircuit(found == kAnd, found + 1);
    } else {
      Expression(found == kPower ? found : found + 1);
      Emit(Op::kBinary, 1, 0, op);
    }
    form = Form::kValue;
  }
  return form;
}

void Compiler::ShortCircuit(bool is_and, int level) {
  if (!is_and) Emit(Op::kNot, 0);
  const std::size_t decided = EmitJump(Op::kJumpIfZero);
  Expression(level);
  Emit(Op::kNot, 0);
  Emit(Op::kNot, 0);
  const std::size_t end = EmitJump(Op::kJump);
  LandHere(decided);
  Emit(Op::kInteger, 5, is_and ? 0 : 1);
  LandHere(end);
}

Compiler::Form Compiler::Operand(bool may_be_array) {
  if (lexer_.Peek().kind == Kind::kName) return Named(ExpectName(), may_be_array);
  if (lexer_.Peek().kind == Kind::kNumber) {
    const std::string text = lexer_.Take().text;
    Emit(Op::kConstant, text == "0" || text == "1" ? 1 : text.size() + 2, 0, text);
  } else if (lexer_.Accept("(")) {
    Expression();
    Expect(")");
  } else if (lexer_.Accept("-")) {
    Expression(kSign);
    Emit(Op::kNegate, 1);
  } else if (lexer_.Accept("!")) {
    Expression(kComparison);
    Emit(Op::kNot, 1);
  } else if (lexer_.At("++") || lexer_.At("--")) {
    const char sign = lexer_.Take().text[0];
    Step(FinishPlace(ExpectName()), sign, false);
  } else if (lexer_.At("length") || lexer_.At("sqrt")) {
    Builtin(lexer_.Take().text == "sqrt" ? Op::kSquareRoot : Op::kLength);
  } else if (lexer_.Accept("read")) {
    Builtin(Op::kRead);
  } else if (lexer_.At("limits") || lexer_.At("warranty") || lexer_.At("random")) {
    Die("'{}' is not supported", lexer_.Peek().text);
  } else {
    Reject();
  }
  return Form::kValue;
}

Compiler::Form Compiler::Named(NameId name, bool may_be_array) {
  if (lexer_.At("(")) {
    name == kScale ? Builtin(Op::kScaleOf) : Call(name);
    return Form::kValue;
  }
  const Place place{name, lexer_.Accept("[")};
  if (place.is_element) {
    if (may_be_array && lexer_.Accept("]")) {
      Emit(Op::kPassArray, 3, name);
      return Form::kArray;
    }
    Expression();
    Expect("]");
  }
  if (IsAssignment(lexer_.Peek())) {
    const std::string op = lexer_.Take().text;
    if (op != "=") Load(place, true);
    Expression(kSum);
    if (op != "=") Emit(Op::kBinary, 1, 0, op.substr(0, 1));
    Store(place);
    return Form::kAssignment;
  }
  if (lexer_.At("++") || lexer_.At("--")) {
    Step(place, lexer_.Take().text[0], true);
  } else {
    Load(place, false);
  }
  return Form::kValue;
}

Compiler::Place Compiler::FinishPlace(NameId name) {
  if (!lexer_.Accept("[")) return {name, false};
  Expression();
  Expect("]");
  return {name, true};
}

void Compiler::Builtin(Op op) {
  Expect("(");
  if (op != Op::kRead) Expression();
  Expect(")");
  Emit(op, 2);
}

void Compiler::Call(NameId name) {
  std::string kinds;
  Expect("(");
  while (!lexer_.Accept(")")) {
    if (!kinds.empty()) Expect(",");
    kinds += Expression(kOr, true) == Form::kArray ? 'a' : 'n';
  }
  Emit(Op::kCall, 2, name, kinds);
  address_ += kinds.size() + 1;
}

void Compiler::Load(Place place, bool keep_index) {
  if (place.is_element && keep_index) Emit(Op::kDuplicate, 1);
  Emit(place.is_element ? Op::kLoadElement : Op::kLoad, 2, place.name);
}

void Compiler::Store(Place place) {
  Emit(place.is_element ? Op::kStoreElement : Op::kStore, 2, place.name);
}

void Compiler::Step(Place place, char sign, bool yields_old) {
  const auto add_one = [&](char op) {
    Emit(Op::kInteger, 0, 1);
    Emit(Op::kBinary, 0, 0, {&op, 1});
  };
  Load(place, true);
  add_one(sign);
  Store(place);
  if (yields_old) add_one(sign == '+' ? '-' : '+');
}

}  // namespace shunt::commands::bc
