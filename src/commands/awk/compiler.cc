#include "commands/awk/compiler.h"

#include <algorithm>
#include <utility>

namespace shunt::commands::awk {
namespace {

Instruction Stop(Flow flow, Operand status = kNoOperand) {
  return {Op::kStop, std::to_underlying(flow), status};
}

}  // namespace

Program Compile(const Tree& tree) { return Compiler(tree).Run(); }

Program Compiler::Run() {
  program_.globals = tree_.globals;
  program_.mentions = tree_.mentions;
  for (const Tree::Function& function : tree_.functions) {
    Routine& routine = program_.functions.emplace_back(function.routine);
    if (function.body) CompileRoutine(routine, {&function.body, 1}, {Op::kReturn, 0, Add({})});
  }
  for (std::size_t phase = 0; phase < kPhaseCount; ++phase) {
    if (tree_.rules[phase].empty()) continue;
    CompileRoutine(program_.phases[phase], tree_.rules[phase], Stop(Flow::kDone));
  }
  return std::move(program_);
}

std::size_t Compiler::Emit(const Instruction& instruction) {
  program_.code.push_back(instruction);
  program_.positions.push_back(position_);
  return program_.code.size() - 1;
}

void Compiler::Land(const Jumps& jumps) { Aim(jumps, program_.code.size()); }

void Compiler::Aim(const Jumps& jumps, std::size_t destination) {
  for (const std::size_t jump : jumps) program_.code[jump].d = static_cast<Operand>(destination);
}

Operand Compiler::Temporary() {
  routine_->slots = std::max(routine_->slots, used_slots_ + 1);
  return LocalOperand(used_slots_++);
}

Operand Compiler::Add(Constant constant) {
  program_.constants.push_back(std::move(constant));
  return GlobalOperand(program_.globals.size() + program_.constants.size() - 1);
}

Operand Compiler::Number(double number) { return Add({Constant::Kind::kNumber, number}); }

void Compiler::CompileRoutine(Routine& routine, Nodes body, const Instruction& ending) {
  routine_ = &routine;
  routine.is_defined = true;
  routine.entry = program_.code.size();
  routine.slots = used_slots_ = routine.parameters.size();
  for (const Node* statement : body) Statement(statement);
  routine.end = Emit(ending) + 1;
}

void Compiler::Statement(const Node* node) {
  if (node == nullptr) return;
  CheckStack();
  CheckBudget();
  const std::size_t used_before = used_slots_;
  position_ = node->position;
  Dispatch(*node);
  used_slots_ = used_before;
}

void Compiler::Dispatch(const Node& node) {
  switch (node.kind) {
    case Kind::kBlock:
      for (const Node* statement : node.children) Statement(statement);
      break;
    case Kind::kIf: return If(node);
    case Kind::kLoop:
    case Kind::kDo: return Loop(node);
    case Kind::kForIn: return ForIn(node);
    case Kind::kSwitch: return Switch(node);
    case Kind::kRange: return Range(node);
    case Kind::kPrint: return Print(node);
    case Kind::kDelete: return Delete(node);
    case Kind::kBreak: return breaks_->push_back(Emit({Op::kJump}));
    case Kind::kContinue: return continues_->push_back(Emit({Op::kJump}));
    case Kind::kNext: Emit(Stop(Flow::kNext)); break;
    case Kind::kNextFile: Emit(Stop(Flow::kNextFile)); break;
    case Kind::kExit:
      Emit(Stop(Flow::kExit, node.children[0] ? Evaluate(node[0]) : kNoOperand));
      break;
    case Kind::kReturn:
      Emit({Op::kReturn, 0, node.children[0] ? Evaluate(node[0]) : Add({})});
      break;
    default: Discard(node);
  }
}

void Compiler::If(const Node& node) {
  Jumps otherwise;
  Branch(node[0], false, otherwise);
  Statement(node.children[1]);
  if (node.children[2] == nullptr) return Land(otherwise);
  const Jumps end{Emit({Op::kJump})};
  Land(otherwise);
  Statement(node.children[2]);
  Land(end);
}

// The test follows the body, so that a turn takes one jump.
void Compiler::Loop(const Node& node) {
  Statement(node.children[0]);
  Jumps to_test;
  if (node.kind == Kind::kLoop) to_test.push_back(Emit({Op::kJump}));
  const std::size_t top = program_.code.size();
  Jumps breaks;
  Jumps continues;
  const auto outer =
      std::pair(std::exchange(breaks_, &breaks), std::exchange(continues_, &continues));
  Statement(node.children[3]);
  std::tie(breaks_, continues_) = outer;
  Land(continues);
  Statement(node.children[2]);
  Land(to_test);
  Jumps again;
  if (node.children[1] != nullptr) {
    Branch(node[1], true, again);
  } else {
    again.push_back(Emit({Op::kJump}));
  }
  Aim(again, top);
  Land(breaks);
}

void Compiler::ForIn(const Node& node) {
  position_ = node[1].position;
  const Operand keys = Produce({Op::kStartLoop, 0, {}, EvaluateAs('a', node[1])}, kNoOperand);
  const Operand key = Temporary();
  Jumps continues{Emit({Op::kJump})};
  const std::size_t top = program_.code.size();
  Store(Locate(node[0]), key);
  Jumps breaks;
  const auto outer =
      std::pair(std::exchange(breaks_, &breaks), std::exchange(continues_, &continues));
  Statement(node.children[2]);
  std::tie(breaks_, continues_) = outer;
  Land(continues);
  Aim({Emit({Op::kJumpIfKey, 1, key, keys})}, top);
  Land(breaks);
}

void Compiler::Switch(const Node& node) {
  const Operand value = Evaluate(node[0]);
  std::vector<Jumps> entries(node.children.size());
  Jumps breaks;
  Jumps* unmatched = &breaks;
  for (std::size_t i = 1; i < node.children.size(); i += 2) {
    if (node.children[i] == nullptr) {
      unmatched = &entries[i];
      continue;
    }
    const Op test = node[i].kind >= Kind::kRegex ? Op::kJumpIfMatch : Op::kJumpIfEqual;
    entries[i].push_back(Emit({test, 1, value, EvaluateAs('r', node[i])}));
  }
  unmatched->push_back(Emit({Op::kJump}));
  Jumps* const outer = std::exchange(breaks_, &breaks);
  for (std::size_t i = 1; i < node.children.size(); i += 2) {
    Land(entries[i]);
    Statement(node.children[i + 1]);
  }
  breaks_ = outer;
  Land(breaks);
}

void Compiler::Range(const Node& node) {
  const Jumps inside{Emit({Op::kJumpIfTrue, 1, node.index})};
  Jumps skip;
  Branch(node[0], false, skip);
  Emit({Op::kMove, 0, node.index, Number(1)});
  Land(inside);
  Jumps action;
  Branch(node[1], false, action);
  Emit({Op::kMove, 0, node.index, Number(0)});
  Land(action);
  Statement(node.children[2]);
  Land(skip);
}

void Compiler::Print(const Node& node) {
  const Operand destination =
      node.children[0] ? Hold(Evaluate(node[0]), node.has_effects) : kNoOperand;
  const List list = MakeList(EvaluateAll(Nodes(node.children).subspan(1)));
  Emit({node.op == Op::kPrintf ? Op::kPrintf : Op::kPrint, std::to_underlying(node.redirect),
        destination, list.start, list.size});
}

void Compiler::Delete(const Node& node) {
  const Place place = Locate(node[0]);
  Emit({place.kind == Kind::kElement ? Op::kDelete : Op::kClear, 0, {}, place.base, place.key});
}

void Compiler::Branch(const Node& node, bool sense, Jumps& jumps) {
  CheckStack();
  position_ = node.position;
  switch (node.kind) {
    case Kind::kGroup: return Branch(node[0], sense, jumps);
    case Kind::kNot: return Branch(node[0], !sense, jumps);
    case Kind::kAnd:
    case Kind::kOr: return BranchOnChain(node, sense, jumps);
    default: jumps.push_back(Emit(Test(node, sense)));
  }
}

void Compiler::BranchOnChain(const Node& node, bool sense, Jumps& jumps) {
  const bool deciding = node.kind == Kind::kOr;  // The value of the left side that settles it.
  Jumps past;
  Branch(node[0], deciding, deciding == sense ? jumps : past);
  Branch(node[1], sense, jumps);
  Land(past);
}

Instruction Compiler::Test(const Node& node, bool sense) {
  switch (node.kind) {
    case Kind::kRegex: return {Op::kJumpIfMatch, sense, kNoOperand, EvaluateAs('r', node)};
    case Kind::kMatch: {
      const bool is_of_record = node[0].kind == Kind::kField && node[0][0].kind == Kind::kNumber &&
                                node[0][0].number == 0;
      if (is_of_record && node[1].kind == Kind::kRegex) return Test(node[1], sense);
      const std::vector<Operand> sides = EvaluateAll(node.children, "sr");
      return {Op::kJumpIfMatch, sense, sides[0], sides[1]};
    }
    case Kind::kIn: {
      const Operand key = Hold(Subscript(node[0]), node[1].has_effects);
      return {Op::kJumpIfIn, sense, key, EvaluateAs('a', node[1])};
    }
    case Kind::kCompare: {
      std::vector<Operand> sides = EvaluateAll(node.children);
      if (node.text.front() == '>') std::swap(sides[0], sides[1]);
      if (node.text == "!=") return {Op::kJumpIfEqual, !sense, sides[0], sides[1]};
      const Op order = node.text.size() == 1 ? Op::kJumpIfLess : Op::kJumpIfLessOrEqual;
      return {node.text == "==" ? Op::kJumpIfEqual : order, sense, sides[0], sides[1]};
    }
    default: return {Op::kJumpIfTrue, sense, Evaluate(node)};
  }
}

}  // namespace shunt::commands::awk
