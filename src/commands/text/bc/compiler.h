#pragma once

#include "commands/text/bc/code.h"
#include "commands/text/bc/lexer.h"

namespace shunt::commands::bc {

// Thrown when `quit` is read, even where it would not run.
struct Quit {};

class Compiler {
 public:
  Compiler(Lexer& lexer, Program& program) : lexer_(lexer), program_(program) {}

  // The code of the next line, or none at the end. It is empty after a definition or a mistake.
  std::optional<Code> CompileNext();

 private:
  struct SyntaxError {};
  struct Loop {
    std::size_t next_turn;
    std::vector<std::size_t> breaks = {};
  };
  // A variable, or an element whose index is on the stack.
  struct Place {
    NameId name;
    bool is_element;
  };
  // What an expression is at its top. A statement prints only a kValue.
  enum class Form { kValue, kAssignment, kArray };

  // ---- compiler.cc

  // `size` is that of the same step in GNU's byte code. Returns the instruction's index.
  std::size_t Emit(Op op, std::size_t size, std::size_t argument = 0, std::string_view text = {});
  std::size_t here() const { return code_.instructions.size(); }
  std::size_t EmitJump(Op op, std::size_t target = 0) { return Emit(op, 3, target); }
  void LandHere(std::size_t jump) { code_.instructions[jump].argument = here(); }
  [[noreturn]] void Reject(std::string_view message = "syntax error");
  void Expect(std::string_view symbol);
  NameId ExpectName();
  bool AtStatementEnd();
  void SkipRestOfLine(bool in_block);

  void Definition();
  void Locals(Function& function);
  void BlockRest();
  void Statement();
  void Body();
  void If();
  void While();
  void For();
  void LoopBody(std::size_t next_turn, std::size_t exit_jump);
  void LeaveLoop(bool for_good);
  void Return();
  void Print();

  // ---- compile_expression.cc

  // Of operators that bind at least as tightly as `level`.
  Form Expression(int level = 0, bool may_be_array = false);
  void ShortCircuit(bool is_and, int level);
  Form Operand(bool may_be_array);
  Form Named(NameId name, bool may_be_array);
  Place FinishPlace(NameId name);
  void Builtin(Op op);
  void Call(NameId name);
  void Load(Place place, bool keep_index);
  void Store(Place place);
  void Step(Place place, char sign, bool yields_old);

  Lexer& lexer_;
  Program& program_;
  Code code_;
  std::size_t address_ = 0;
  std::vector<Loop> loops_;
  bool in_function_ = false;
};

}  // namespace shunt::commands::bc
