#include <algorithm>
#include <utility>

#include "commands/awk/compiler.h"

namespace shunt::commands::awk {
namespace {

constexpr Operand kFieldCount = GlobalOperand(kNf);

bool IsWatched(Operand variable) { return !IsLocal(variable) && variable <= GlobalOperand(kOfs); }

// Whether both certainly name the same variable, field or element.
bool IsSamePlace(const Node& left, const Node& right) {
  CheckStack();
  const bool is_simple =
      left.IsAssignable() || left.kind <= Node::Kind::kString || left.kind == Node::Kind::kList;
  return is_simple && left.kind == right.kind && left.index == right.index &&
         left.number == right.number && left.text == right.text &&
         std::ranges::equal(left.children, right.children,
                            [](const Node* a, const Node* b) { return IsSamePlace(*a, *b); });
}

}  // namespace

Operand Compiler::Evaluate(const Node& node, Operand wanted) {
  CheckStack();
  position_ = node.position;
  switch (node.kind) {
    case Kind::kNumber: return Number(node.number);
    case Kind::kString: return Add({Constant::Kind::kString, 0, node.text});
    case Kind::kTypedRegex: return Add({Constant::Kind::kRegex, 0, node.text});
    case Kind::kVariable:
    case Kind::kField:
    case Kind::kElement: return Load(Locate(node), wanted);
    case Kind::kList: DieOfSyntax(node.position, "syntax error");
    case Kind::kGroup: return Evaluate(node[0], wanted);
    case Kind::kAssign: return Assign(node);
    case Kind::kUpdate:
    case Kind::kPostAdd: return Update(node, true);
    case Kind::kBinary: {
      const std::vector<Operand> sides = EvaluateAll(node.children, "nn");
      return Produce({node.op, 0, {}, sides[0], sides[1]}, wanted);
    }
    case Kind::kUnary: return Produce({node.op, 0, {}, EvaluateAs('n', node[0])}, wanted);
    case Kind::kConcat: return Join(node.children, false, wanted);
    case Kind::kCall:
    case Kind::kCallByName: return Call(node, wanted);
    case Kind::kBuiltin: return CallBuiltin(node, wanted);
    case Kind::kGetline: return Getline(node);
    default: return Choose(node, wanted);
  }
}

Operand Compiler::EvaluateAs(char parameter, const Node& node) {
  CheckStack();
  if (parameter == 'r' && node.kind == Kind::kRegex) {
    return Add({Constant::Kind::kRegex, 0, node.text});
  }
  if (parameter == 'r' && node.kind == Kind::kGroup) return EvaluateAs(parameter, node[0]);
  if (parameter == 'n' && node.kind == Kind::kField) {
    return Produce({Op::kFieldNumber, 0, {}, Locate(node).base}, kNoOperand);
  }
  if ((parameter == 'a' || parameter == 'e') && node.kind == Kind::kElement) {
    const Place place = Locate(node);
    const Op op = parameter == 'a' ? Op::kSubarray : Op::kShareElement;
    return Produce({op, 0, {}, place.base, place.key}, kNoOperand);
  }
  return Evaluate(node);
}

Operand Compiler::Hold(Operand operand, bool later_effects, Op copy) {
  const std::size_t variables =
      IsLocal(operand) ? routine_->parameters.size() : program_.globals.size();
  if (!later_effects || operand / 2 >= variables) return operand;
  return Produce({copy, 0, {}, operand}, kNoOperand);
}

Operand Compiler::Produce(Instruction instruction, Operand wanted) {
  instruction.a = wanted == kNoOperand ? Temporary() : wanted;
  Emit(instruction);
  return instruction.a;
}

void Compiler::EvaluateInto(const Node& node, Operand destination) {
  const Operand result = Evaluate(node, destination);
  if (result != destination) Emit({Op::kMove, 0, destination, result});
}

void Compiler::Discard(const Node& node) {
  if (node.kind == Kind::kUpdate || node.kind == Kind::kPostAdd) {
    Update(node, false);
  } else if (node.kind != Kind::kAssign || !AppendInPlace(node)) {
    Evaluate(node);
  }
}

std::vector<Operand> Compiler::EvaluateAll(Nodes nodes, std::string_view parameters, char others) {
  std::size_t last_effect = nodes.size();
  while (last_effect > 0 && !nodes[last_effect - 1]->has_effects) --last_effect;
  std::vector<Operand> operands;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const char parameter = i < parameters.size() ? parameters[i] : others;
    const Op copy = parameter == 'a' || parameter == 'e' ? Op::kShare : Op::kMove;
    operands.push_back(Hold(EvaluateAs(parameter, *nodes[i]), i + 1 < last_effect, copy));
  }
  return operands;
}

Compiler::List Compiler::MakeList(const std::vector<Operand>& operands) {
  const auto start = static_cast<Operand>(program_.lists.size());
  program_.lists.insert(program_.lists.end(), operands.begin(), operands.end());
  return {start, static_cast<Operand>(operands.size())};
}

Operand Compiler::Subscript(const Node& node) {
  return node.kind == Kind::kList ? Join(node.children, true, kNoOperand) : Evaluate(node);
}

Operand Compiler::Join(Nodes parts, bool with_subsep, Operand wanted) {
  const List list = MakeList(EvaluateAll(parts));
  return Produce({Op::kConcat, with_subsep, {}, list.start, list.size}, wanted);
}

// A choice, or a condition that is wanted as 1 or 0.
Operand Compiler::Choose(const Node& node, Operand wanted) {
  const Operand result = wanted == kNoOperand ? Temporary() : wanted;
  const bool is_choice = node.kind == Kind::kChoice;
  const auto give = [&](std::size_t child, double truth) {
    if (is_choice) return EvaluateInto(node[child], result);
    Emit({Op::kMove, 0, result, Number(truth)});
  };
  Jumps otherwise;
  Branch(is_choice ? node[0] : node, false, otherwise);
  give(1, 1);
  const Jumps end{Emit({Op::kJump})};
  Land(otherwise);
  give(2, 0);
  Land(end);
  return result;
}

Compiler::Place Compiler::Locate(const Node& node) {
  if (node.kind == Kind::kVariable) return {node.kind, node.index};
  if (node.kind == Kind::kField) return {node.kind, EvaluateAs('n', node[0])};
  return {node.kind, EvaluateAs('a', node[0]), Subscript(node[1])};
}

bool Compiler::IsPlainVariable(const Node& node) const {
  return node.kind == Kind::kVariable && !IsWatched(node.index);
}

Operand Compiler::Load(const Place& place, Operand wanted) {
  if (place.kind == Kind::kField) return Produce({Op::kField, 0, {}, place.base}, wanted);
  if (place.kind == Kind::kElement) {
    return Produce({Op::kElement, 0, {}, place.base, place.key}, wanted);
  }
  return place.base == kFieldCount ? Produce({Op::kFieldCount}, wanted) : place.base;
}

void Compiler::Store(const Place& place, Operand value) {
  if (place.kind == Kind::kField) {
    Emit({Op::kSetField, 0, place.base, value});
  } else if (place.kind == Kind::kElement) {
    Emit({Op::kSetElement, 0, value, place.base, place.key});
  } else if (place.base == kFieldCount) {
    Emit({Op::kSetFieldCount, 0, value});
  } else {
    GuardScalar(place.base);
    Emit({Op::kMove, 0, place.base, value});
    if (IsWatched(place.base)) Emit({Op::kSpecialChanged, 0, place.base / 2});
  }
}

void Compiler::StoreIfPositive(Operand outcome, const Place& place, Operand value) {
  const Jumps skip{Emit({Op::kJumpIfLess, 0, Number(0), outcome})};
  Store(place, value);
  Land(skip);
}

void Compiler::GuardScalar(Operand variable) {
  if (IsLocal(variable) || tree_.may_be_array[variable / 2])
    Emit({Op::kRequireScalar, 0, variable});
}

// As in gawk, the value is evaluated before the subscripts of the target.
Operand Compiler::Assign(const Node& node) {
  if (IsPlainVariable(node[0])) {
    GuardScalar(node[0].index);
    EvaluateInto(node[1], node[0].index);
    return node[0].index;
  }
  const Operand value = Hold(Evaluate(node[1]), node[0].has_effects);
  Store(Locate(node[0]), value);
  return value;
}

// `text = text more` takes time for the new part only.
bool Compiler::AppendInPlace(const Node& node) {
  const Node& target = node[0];
  const Node& value = node[1];
  if (!IsPlainVariable(target) && target.kind != Kind::kElement) return false;
  if (value.kind != Kind::kConcat || value.has_effects || !IsSamePlace(target, value[0])) {
    return false;
  }
  const Place place = Locate(target);
  // Reading the element creates it, which the other parts may notice.
  const bool is_element = target.kind == Kind::kElement;
  if (is_element) Emit({Op::kAppendToElement, 0, place.base, 0, 0, place.key});
  const List list = MakeList(EvaluateAll(Nodes(value.children).subspan(1)));
  Emit({is_element ? Op::kAppendToElement : Op::kAppend, 0, place.base, list.start, list.size,
        place.key});
  return true;
}

Operand Compiler::Update(const Node& node, bool needs_result) {
  const bool gives_old = node.kind == Kind::kPostAdd;
  const Op op = gives_old ? Op::kAdd : node.op;
  const Operand amount = Hold(EvaluateAs('n', node[1]), node[0].has_effects);
  const Place place = Locate(node[0]);
  if (place.kind == Kind::kElement && op == Op::kAdd) {
    const Operand old = needs_result ? Temporary() : kNoOperand;
    Emit({Op::kAddToElement, 0, amount, place.base, place.key, old});
    return gives_old || !needs_result ? old : Produce({op, 0, {}, old, amount}, old);
  }
  Operand old = Load(place);
  if (gives_old && needs_result) old = Produce({Op::kToNumber, 0, {}, old}, kNoOperand);
  const bool in_place = IsPlainVariable(node[0]);
  const Operand result = Produce({op, 0, {}, old, amount}, in_place ? place.base : kNoOperand);
  if (!in_place) Store(place, result);
  return gives_old ? old : result;
}

Operand Compiler::Call(const Node& node, Operand wanted) {
  const bool by_name = node.kind == Kind::kCallByName;
  const List list = MakeList(EvaluateAll(Nodes(node.children).subspan(by_name ? 1 : 0), "", 'e'));
  return Produce({by_name ? Op::kCallByName : Op::kCall,
                  0,
                  {},
                  list.start,
                  list.size,
                  by_name ? node[0].index : node.index},
                 wanted);
}

Operand Compiler::CallBuiltin(const Node& node, Operand wanted) {
  const std::string_view parameters = SignatureOf(node.builtin).parameters;
  const std::uint8_t mode = std::to_underlying(node.builtin);
  if (node.builtin != Builtin::kSub && node.builtin != Builtin::kGsub) {
    const List list = MakeList(EvaluateAll(node.children, parameters));
    return Produce({Op::kBuiltin, mode, {}, list.start, list.size}, wanted);
  }
  std::vector<Operand> operands = EvaluateAll(Nodes(node.children).first(2), parameters);
  const bool has_place = node[2].IsAssignable();
  const Place place = has_place ? Locate(node[2]) : Place{};
  operands.push_back(has_place ? Load(place) : Evaluate(node[2]));
  const List list = MakeList(operands);
  const Operand text = Temporary();
  const Operand count = Produce({Op::kBuiltin, mode, {}, list.start, list.size, text}, kNoOperand);
  if (has_place) StoreIfPositive(count, place, text);
  return count;
}

Operand Compiler::Getline(const Node& node) {
  const Operand source = node.children[1] ? Evaluate(node[1]) : kNoOperand;
  const bool has_place = node.children[0] != nullptr;
  const Place place = has_place ? Locate(node[0]) : Place{};
  const Operand line = has_place ? Temporary() : kNoOperand;
  const Operand outcome =
      Produce({Op::kGetline, std::to_underlying(node.redirect), {}, line, source}, kNoOperand);
  if (has_place) StoreIfPositive(outcome, place, line);
  return outcome;
}

}  // namespace shunt::commands::awk
