#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "commands/awk/tree.h"

namespace shunt::commands::awk {

class Compiler {
 public:
  explicit Compiler(const Tree& tree) : tree_(tree) {}
  Program Run();

 private:
  using Kind = Node::Kind;
  using Nodes = std::span<Node* const>;
  using Jumps = std::vector<std::size_t>;  // Instructions that wait for their destination.

  // Something to assign to, whose subscripts have been evaluated.
  struct Place {
    Kind kind;
    Operand base;  // The variable, the number of the field, or the array.
    Operand key = kNoOperand;
  };
  struct List {
    Operand start;
    Operand size;
  };

  // ---- compiler.cc: routines, statements and conditions.
  std::size_t Emit(const Instruction& instruction);
  void Land(const Jumps& jumps);
  void Aim(const Jumps& jumps, std::size_t destination);
  Operand Temporary();
  Operand Add(Constant constant);
  Operand Number(double number);

  void CompileRoutine(Routine& routine, Nodes body, const Instruction& ending);
  void Statement(const Node* node);
  void Dispatch(const Node& node);
  void If(const Node& node);
  void Loop(const Node& node);
  void ForIn(const Node& node);
  void Switch(const Node& node);
  void Range(const Node& node);
  void Print(const Node& node);
  void Delete(const Node& node);
  // Adds to `jumps` those that are taken if the truth of `node` is `sense`.
  void Branch(const Node& node, bool sense, Jumps& jumps);
  void BranchOnChain(const Node& node, bool sense, Jumps& jumps);
  Instruction Test(const Node& node, bool sense);

  // ---- compile_expression.cc
  // Each returns the register of the result, which need not be the `wanted` one.
  Operand Evaluate(const Node& node, Operand wanted = kNoOperand);
  Operand EvaluateAs(char parameter, const Node& node);
  // Keeps a variable's present value if `later` may change it.
  Operand Hold(Operand operand, bool later_effects, Op copy = Op::kMove);
  Operand Produce(Instruction instruction, Operand wanted);
  void EvaluateInto(const Node& node, Operand destination);
  void Discard(const Node& node);
  // `parameters` has the letters of a Signature, and `others` is the one for the rest.
  std::vector<Operand> EvaluateAll(Nodes nodes, std::string_view parameters = "",
                                   char others = 's');
  List MakeList(const std::vector<Operand>& operands);
  Operand Subscript(const Node& node);
  Operand Join(Nodes parts, bool with_subsep, Operand wanted);
  Operand Choose(const Node& node, Operand wanted);

  Place Locate(const Node& node);
  bool IsPlainVariable(const Node& node) const;
  Operand Load(const Place& place, Operand wanted = kNoOperand);
  void Store(const Place& place, Operand value);
  // Stores `value` if `outcome` is above zero.
  void StoreIfPositive(Operand outcome, const Place& place, Operand value);
  void GuardScalar(Operand variable);
  Operand Assign(const Node& node);
  bool AppendInPlace(const Node& node);
  Operand Update(const Node& node, bool needs_result);
  Operand Call(const Node& node, Operand wanted);
  Operand CallBuiltin(const Node& node, Operand wanted);
  Operand Getline(const Node& node);

  const Tree& tree_;
  Program program_;
  Routine* routine_ = nullptr;
  std::size_t used_slots_ = 0;
  Position position_;
  Jumps* breaks_ = nullptr;
  Jumps* continues_ = nullptr;
};

}  // namespace shunt::commands::awk
