#include "commands/text/bc/compiler.h"

namespace shunt::commands::bc {
namespace {

using Kind = Token::Kind;

// An unknown escape prints nothing.
std::string DecodeEscapes(std::string_view text) {
  constexpr std::string_view kLetters = "abfnqrt\\";
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\') {
      decoded += text[i];
    } else if (++i < text.size() && kLetters.contains(text[i])) {
      decoded += "\a\b\f\n\"\r\t\\"[kLetters.find(text[i])];
    }
  }
  return decoded;
}

}  // namespace

std::optional<Code> Compiler::CompileNext() {
  lexer_.failed = false;
  if (lexer_.Peek().kind == Kind::kEnd) return std::nullopt;
  code_ = {};
  address_ = 0;
  loops_.clear();
  in_function_ = lexer_.Accept("define");
  try {
    if (in_function_) {
      Definition();
      return Code();
    }
    do {
      if (!AtStatementEnd()) Statement();
    } while (lexer_.Accept(";"));
    Expect("\n");
  } catch (const SyntaxError&) {
    SkipRestOfLine(false);
  }
  return lexer_.failed ? Code() : std::move(code_);
}

std::size_t Compiler::Emit(Op op, std::size_t size, std::size_t argument, std::string_view text) {
  code_.charge.Add(2 * (sizeof(Instruction) + text.size()));
  if (code_.charge.bytes() > UINT32_MAX / 2) Die("a line or function is too long");
  const auto narrow = [](std::size_t number) { return static_cast<std::uint32_t>(number); };
  code_.instructions.push_back({op, narrow(argument), narrow(code_.texts.size()),
                                narrow(text.size()), narrow(address_ += size)});
  code_.texts += text;
  return here() - 1;
}

void Compiler::Reject(std::string_view message) {
  lexer_.Report(message);
  throw SyntaxError();
}

void Compiler::Expect(std::string_view symbol) {
  if (!lexer_.Accept(symbol)) Reject();
}

NameId Compiler::ExpectName() {
  if (lexer_.Peek().kind != Kind::kName) Reject();
  return program_.Intern(lexer_.Take().text);
}

bool Compiler::AtStatementEnd() { return lexer_.At("\n") || lexer_.At(";") || lexer_.At("}"); }

void Compiler::SkipRestOfLine(bool in_block) {
  while (lexer_.Peek().kind != Kind::kEnd && !(in_block && lexer_.At("}")) &&
         !lexer_.Accept("\n")) {
    lexer_.Take();
  }
}

void Compiler::Definition() {
  Function function;
  function.is_void = lexer_.Accept("void");
  const NameId name = ExpectName();
  program_[name].function.reset();
  Expect("(");
  if (!lexer_.At(")")) Locals(function);
  function.parameter_count = function.locals.size();
  Expect(")");
  lexer_.Accept("\n");
  Expect("{");
  while (lexer_.Accept("\n")) continue;
  if (lexer_.Accept("auto")) Locals(function);
  BlockRest();
  Emit(Op::kInteger, 1);
  Emit(Op::kReturn, 1);
  function.code = std::move(code_);
  if (!lexer_.failed) program_[name].function = std::move(function);
}

void Compiler::Locals(Function& function) {
  do {
    const bool by_reference = lexer_.Accept("*") || lexer_.Accept("&");
    Local local{ExpectName()};
    if (local.name <= kLast) Reject();
    if (by_reference || lexer_.At("[")) {
      Expect("[");
      Expect("]");
      local.kind = by_reference ? Local::Kind::kArrayReference : Local::Kind::kArray;
    }
    for (const Local& other : function.locals) {
      if (other.name == local.name && other.kind == local.kind) Reject("duplicate parameter names");
    }
    function.locals.push_back(local);
  } while (lexer_.Accept(","));
}

// After a mistake it reads on to the closing brace, so that no part of the block runs.
void Compiler::BlockRest() {
  while (!lexer_.Accept("}")) {
    if (lexer_.Accept("\n") || lexer_.Accept(";")) continue;
    const std::size_t open_loops = loops_.size();
    try {
      Statement();
      if (!AtStatementEnd()) Reject();
    } catch (const SyntaxError&) {
      if (lexer_.Peek().kind == Kind::kEnd) throw;
      loops_.resize(open_loops);
      SkipRestOfLine(true);
    }
  }
}

void Compiler::Statement() {
  CheckStack();
  if (lexer_.Accept("{")) return BlockRest();
  if (lexer_.Accept("if")) return If();
  if (lexer_.Accept("while")) return While();
  if (lexer_.Accept("for")) return For();
  if (lexer_.Accept("break")) return LeaveLoop(true);
  if (lexer_.Accept("continue")) return LeaveLoop(false);
  if (lexer_.Accept("return")) return Return();
  if (lexer_.Accept("print")) return Print();
  if (lexer_.Accept("quit")) throw Quit();
  if (lexer_.Accept("halt")) {
    Emit(Op::kHalt, 1);
  } else if (lexer_.Peek().kind == Kind::kString) {
    const std::string text = lexer_.Take().text;
    Emit(Op::kPrintText, text.size() + 2, 0, text);
  } else {
    Emit(Expression() == Form::kValue ? Op::kShow : Op::kDrop, 1);
  }
}

void Compiler::Body() {
  lexer_.Accept("\n");
  Statement();
}

void Compiler::If() {
  Expect("(");
  Expression();
  Expect(")");
  const std::size_t skip = EmitJump(Op::kJumpIfZero);
  Body();
  if (!lexer_.Accept("else")) return LandHere(skip);
  const std::size_t end = EmitJump(Op::kJump);
  LandHere(skip);
  Body();
  LandHere(end);
}

void Compiler::While() {
  const std::size_t test = here();
  Expect("(");
  Expression();
  Expect(")");
  LoopBody(test, EmitJump(Op::kJumpIfZero));
}

void Compiler::For() {
  const auto clause = [&](std::string_view closer) {
    if (lexer_.At(closer)) {
      Emit(Op::kInteger, 1, 1);
    } else {
      Expression();
    }
    Expect(closer);
  };
  Expect("(");
  clause(";");
  Emit(Op::kDrop, 1);
  const std::size_t test = here();
  clause(";");
  const std::size_t exit = EmitJump(Op::kJumpIfZero);
  const std::size_t enter = EmitJump(Op::kJump);
  const std::size_t step = here();
  clause(")");
  Emit(Op::kDrop, 1);
  EmitJump(Op::kJump, test);
  LandHere(enter);
  LoopBody(step, exit);
}

void Compiler::LoopBody(std::size_t next_turn, std::size_t exit_jump) {
  loops_.push_back({next_turn, {exit_jump}});
  Body();
  EmitJump(Op::kJump, next_turn);
  for (const std::size_t jump : loops_.back().breaks) LandHere(jump);
  loops_.pop_back();
}

void Compiler::LeaveLoop(bool for_good) {
  if (loops_.empty()) Reject(for_good ? "Break outside a for/while" : "Continue outside a for");
  const std::size_t jump = EmitJump(Op::kJump, loops_.back().next_turn);
  if (for_good) loops_.back().breaks.push_back(jump);
}

void Compiler::Return() {
  const bool bare = AtStatementEnd() || lexer_.At("else");
  if (!in_function_) Reject("Return outside of a function.");
  if (bare) {
    Emit(Op::kInteger, 1);
  } else {
    Expression();
  }
  Emit(Op::kReturn, 1);
}

void Compiler::Print() {
  do {
    if (lexer_.Peek().kind == Kind::kString) {
      const std::string text = lexer_.Take().text;
      Emit(Op::kPrintText, text.size() + 2, 0, DecodeEscapes(text));
    } else {
      Expression();
      Emit(Op::kPrintNumber, 1);
    }
  } while (lexer_.Accept(","));
}

}  // namespace shunt::commands::bc
