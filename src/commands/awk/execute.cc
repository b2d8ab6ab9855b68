#include <algorithm>
#include <functional>
#include <utility>

#include "base/text/unicode.h"
#include "commands/awk/fatal.h"
#include "commands/awk/machine.h"
#include "commands/awk/number.h"

namespace shunt::commands::awk {
namespace {

constexpr unsigned kJumpsPerCheck = 32;

double Divide(double dividend, double divisor) {
  if (divisor == 0) Fatal("division by zero attempted");
  return dividend / divisor;
}

// Whether a subscript from a loop makes this a comparison of numbers, which it does only once.
bool CompareAsIndexes(const Value& left, const Value& right) {
  if (!left.is_index() && !right.is_index()) return false;
  const auto take_part = [](const Value& value) {
    if (!value.has_text()) return value.is_number();
    const bool is_index = value.is_index();
    value.UseText();
    return is_index || value.IsNumeric();
  };
  const bool left_takes_part = take_part(left);
  return take_part(right) && left_takes_part;
}

}  // namespace

Machine::Arguments Machine::Gather(const Instruction& instruction) {
  if (arguments_.size() < instruction.c) arguments_.resize(instruction.c);
  for (Operand i = 0; i < instruction.c; ++i)
    arguments_[i] = &At(program_.lists[instruction.b + i]);
  return {arguments_.data(), instruction.c};
}

std::string_view Machine::NameOf(Operand operand) const {
  const auto& names = IsLocal(operand) ? frames_[depth_ - 1].routine->parameters : program_.globals;
  return operand / 2 < names.size() ? std::string_view(names[operand / 2]) : "";
}

Array& Machine::ArrayAt(Operand operand) {
  Value& variable = At(operand);
  if (variable.kind() == Kind::kArray) return variable.array();
  if (Array* const array = variable.BecomeArray(heap_, NameOf(operand))) return *array;
  Fatal("attempt to use scalar {}`{}' as an array", IsLocal(operand) ? "parameter " : "",
        NameOf(operand));
}

Array& Machine::Subarray(Value& element, const Array& parent) {
  if (Array* const array = element.BecomeArray(heap_, parent.name, parent.depth + 1)) return *array;
  Fatal("attempt to use a scalar element of `{}' as an array", parent.name);
}

Key Machine::KeyOf(const Value& subscript) {
  if (subscript.is_number() && subscript.number() >= INT32_MIN && subscript.number() <= INT32_MAX) {
    const auto integer = static_cast<std::int32_t>(subscript.number());
    if (integer == subscript.number()) return Key::Of(integer);
  }
  return Key::Of(subscript.has_text() ? subscript.text() : formatter_.Text(subscript));
}

Value& Machine::ElementAt(Operand array, Operand subscript) {
  return ArrayAt(array).At(KeyOf(At(subscript)));
}

[[gnu::always_inline]] inline std::size_t Machine::FieldIndex(Operand operand) {
  const std::int64_t index = ToInteger(At(operand).ToNumber());
  if (index < 0) Fatal("attempt to access field {}", index);
  return index;
}

void Machine::SetFieldCount(const Value& count) {
  const std::int64_t number = ToInteger(count.ToNumber());
  if (number < 0) Fatal("NF set to negative value");
  record_.SetCount(number);
}

int Machine::CompareTexts(std::string_view left, std::string_view right) const {
  return ignore_case_ ? ToLower(left).compare(ToLower(right)) : left.compare(right);
}

template <typename Relation>
bool Machine::Holds(const Instruction& instruction) {
  const Value& left = At(instruction.a);
  const Value& right = At(instruction.b);
  if (left.is_number() && right.is_number()) return Relation()(left.number(), right.number());
  if ((right.IsNumeric() && left.IsNumeric()) || CompareAsIndexes(left, right)) {
    return Relation()(left.ToNumber(), right.ToNumber());
  }
  return Relation()(CompareTexts(formatter_.Text(left), formatter_.Text(right)), 0);
}

std::string_view Machine::Concatenate(const Instruction& instruction) {
  text_.Clear();
  for (Operand i = 0; i < instruction.c; ++i) {
    if (i > 0 && instruction.mode != 0) formatter_.Append(text_, globals_[kSubsep]);
    formatter_.Append(text_, At(program_.lists[instruction.b + i]));
  }
  return text_.view();
}

void Machine::AppendTo(Value& target, std::string_view tail) {
  if (tail.empty() && target.kind() == Kind::kString) return;
  if (!target.has_text()) target.SetText(heap_, formatter_.Text(target));
  target.Append(tail);
}

void Machine::Print(const Instruction& instruction) {
  const Arguments arguments = Gather(instruction);
  text_.Clear();
  if (instruction.op == Op::kPrintf) {
    if (arguments.empty()) Fatal("printf: no arguments");
    formatter_.Printf(text_, formatter_.Text(*arguments[0]), arguments.subspan(1));
  } else {
    if (arguments.empty()) text_.Append(record_.Whole().text());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (i > 0) formatter_.Append(text_, globals_[kOfs]);
      formatter_.AppendOutput(text_, *arguments[i]);
    }
    formatter_.Append(text_, globals_[kOrs]);
  }
  const auto how = static_cast<Redirect>(instruction.mode);
  if (how == Redirect::kNone) return out_->Write(text_.view());
  redirections_.Write(how, formatter_.Text(At(instruction.a)), text_.view());
}

const Routine& Machine::FunctionNamed(std::string_view name) const {
  const auto function = std::ranges::find(program_.functions, name, &Routine::name);
  if (function == program_.functions.end() || !function->is_defined) {
    Fatal("function `{}' not defined", name);
  }
  return *function;
}

// Frames keep their storage, which never moves while it is in use.
const Instruction* Machine::Enter(const Routine& routine, Arguments arguments,
                                  const Instruction* call) {
  if (depth_ == frames_.size()) frames_.push_back({Vector<Value>(heap_)});
  Frame& frame = frames_[depth_];
  if (frame.slots.size() < routine.slots) frame.slots.resize(routine.slots);
  frame.routine = &routine;
  frame.call = call;
  for (std::size_t i = 0; i < routine.parameters.size(); ++i) {
    frame.slots[i] = i < arguments.size() ? *arguments[i] : Value();
  }
  ++depth_;
  slots_ = frame.slots.data();
  return &program_.code[routine.entry];
}

const Instruction* Machine::EnterFunction(const Instruction& call) {
  const Routine& function = call.op == Op::kCall ? program_.functions[call.d]
                                                 : FunctionNamed(formatter_.Text(At(call.d)));
  if (!function.is_defined) Fatal("function `{}' not defined", function.name);
  if (call.c > function.parameters.size()) {
    Warn(fmt::format("function `{}' called with more arguments than declared", function.name));
  }
  const Arguments arguments = Gather(call);
  for (Operand i = 0; i < call.c; ++i) {
    if (arguments[i]->kind() != Kind::kUntyped) continue;
    arguments[i]->BecomeShareable(heap_, NameOf(program_.lists[call.b + i]));
  }
  return Enter(function, arguments, &call);
}

// Gives the call that is now complete, if an instruction made it.
const Instruction* Machine::Return(const Value& result) {
  returned_.SetScalar(result);
  const Instruction* const call = frames_[depth_ - 1].call;
  for (Value& slot : std::span(slots_, frames_[depth_ - 1].routine->slots)) slot.Reset();
  Leave();
  if (call != nullptr) At(call->a) = std::move(returned_);
  return call;
}

void Machine::Leave() {
  --depth_;
  slots_ = depth_ == 0 ? nullptr : frames_[depth_ - 1].slots.data();
}

Flow Machine::Stop(const Instruction& instruction, std::size_t base) {
  const auto flow = static_cast<Flow>(instruction.mode);
  if (instruction.a != kNoOperand)
    status_ = static_cast<int>(ToInteger(At(instruction.a).ToNumber()) & 0xFF);
  if (phase_ != kMain &&
      (flow == Flow::kNext || (flow == Flow::kNextFile && phase_ != kBeginFile))) {
    Fatal("`{}' cannot be called from a `{}' rule", flow == Flow::kNext ? "next" : "nextfile",
          kPhaseNames[phase_]);
  }
  while (depth_ > base) Leave();
  return flow;
}

Flow Machine::RunPhase(Phase phase) {
  if (!program_.phases[phase].is_defined) return Flow::kDone;
  const Phase outer = std::exchange(phase_, phase);
  const Flow flow = Execute(program_.phases[phase]);
  phase_ = outer;
  return flow;
}

Flow Machine::Execute(const Routine& routine, Arguments arguments) {
  const std::size_t base = depth_;
  const Instruction* const code = program_.code.data();
  const Instruction* next = code + routine.entry;
  // The rules find their frame as the last record has left it.
  if (base == 0 && !frames_.empty() && frames_[0].routine == &routine) {
    depth_ = 1;
    slots_ = frames_[0].slots.data();
  } else {
    Enter(routine, arguments, nullptr);
  }
  const auto go = [&](const Instruction* destination) {
    next = destination;
    if (++jumps_ % kJumpsPerCheck == 0) CheckBudget();
  };
  go(next);
  while (true) {
    const Instruction& in = *next++;
    running_ = &in;
    const auto number = [this](Operand operand) { return At(operand).ToNumber(); };
    const auto give = [&](double result) { At(in.a).SetNumber(result); };
    const auto branch = [&](bool test) {
      if (test == (in.mode != 0)) go(code + in.d);
    };
    switch (in.op) {
      case Op::kMove: At(in.a).SetScalar(At(in.b)); break;
      case Op::kShare:
        At(in.b).BecomeShareable(heap_, NameOf(in.b));
        At(in.a) = At(in.b);
        break;
      case Op::kRequireScalar: At(in.a).RequireScalar(); break;
      case Op::kSpecialChanged: OnSpecialChanged(static_cast<Special>(in.a)); break;

      case Op::kAdd: give(number(in.b) + number(in.c)); break;
      case Op::kSubtract: give(number(in.b) - number(in.c)); break;
      case Op::kMultiply: give(number(in.b) * number(in.c)); break;
      case Op::kDivide: give(Divide(number(in.b), number(in.c))); break;
      case Op::kModulo: give(Modulo(number(in.b), number(in.c))); break;
      case Op::kPower: give(Power(number(in.b), number(in.c))); break;
      case Op::kNegate: give(-number(in.b)); break;
      case Op::kToNumber: give(number(in.b)); break;
      case Op::kConcat: At(in.a).SetText(heap_, Concatenate(in)); break;
      case Op::kAppend: AppendTo(At(in.a), Concatenate(in)); break;

      case Op::kField: record_.Get(FieldIndex(in.b), At(in.a)); break;
      case Op::kFieldNumber: give(record_.GetNumber(FieldIndex(in.b))); break;
      case Op::kSetField: record_.Set(FieldIndex(in.a), At(in.b)); break;
      case Op::kFieldCount: give(static_cast<double>(record_.Count())); break;
      case Op::kSetFieldCount: SetFieldCount(At(in.a)); break;

      case Op::kElement: At(in.a).SetScalar(ElementAt(in.b, in.c)); break;
      case Op::kShareElement:
      case Op::kSubarray: {
        const Array& parent = ArrayAt(in.b);
        Value& element = ElementAt(in.b, in.c);
        if (in.op == Op::kSubarray) Subarray(element, parent);
        element.BecomeShareable(heap_, parent.name, parent.depth + 1);
        At(in.a) = element;
        break;
      }
      case Op::kSetElement: {
        Value& element = ElementAt(in.b, in.c);
        element.RequireScalar();
        element.SetScalar(At(in.a));
        break;
      }
      case Op::kAddToElement: {
        Value& element = ElementAt(in.b, in.c);
        const double old = element.ToNumber();
        element.SetNumber(old + number(in.a));
        if (in.d != kNoOperand) At(in.d).SetNumber(old);
        break;
      }
      case Op::kTally: {
        const Key key = in.c != kNoOperand ? KeyOf(At(in.c)) : Key();
        tally_->Add(in.b, in.c != kNoOperand ? &key : nullptr, number(in.a));
        break;
      }
      case Op::kAppendToElement: AppendTo(ElementAt(in.a, in.d), Concatenate(in)); break;
      case Op::kDelete: ArrayAt(in.b).Remove(KeyOf(At(in.c))); break;
      case Op::kClear: ArrayAt(in.b).Clear(); break;
      case Op::kStartLoop: StartLoop(ArrayAt(in.b), At(in.a)); break;

      case Op::kJump: go(code + in.d); break;
      case Op::kJumpIfTrue: branch(At(in.a).IsTrue()); break;
      case Op::kJumpIfLess: branch(Holds<std::less<>>(in)); break;
      case Op::kJumpIfLessOrEqual: branch(Holds<std::less_equal<>>(in)); break;
      case Op::kJumpIfEqual: branch(Holds<std::equal_to<>>(in)); break;
      case Op::kJumpIfMatch: {
        const Value& text = in.a == kNoOperand ? record_.Whole() : At(in.a);
        branch(RegexOf(At(in.b)).Contains(formatter_.Text(text)));
        break;
      }
      case Op::kJumpIfIn: branch(ArrayAt(in.b).Find(KeyOf(At(in.a))) != nullptr); break;
      case Op::kJumpIfKey: branch(NextKey(At(in.b), At(in.a))); break;

      case Op::kPrint:
      case Op::kPrintf: Print(in); break;
      case Op::kGetline: give(Getline(in)); break;
      case Op::kBuiltin: CallBuiltin(in); break;
      case Op::kCall:
      case Op::kCallByName: go(EnterFunction(in)); break;
      case Op::kReturn:
        next = Return(At(in.a));
        if (next == nullptr) return Flow::kDone;
        ++next;
        break;
      case Op::kStop:
        if (static_cast<Flow>(in.mode) != Flow::kDone) return Stop(in, base);
        Leave();
        return Flow::kDone;
    }
  }
}

}  // namespace shunt::commands::awk
