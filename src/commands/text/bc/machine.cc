#include "commands/text/bc/machine.h"

#include <algorithm>

#include "base/text/text.h"

namespace shunt::commands::bc {
namespace {

constexpr std::int64_t kMostIndex = 16'777'215;
constexpr std::int64_t kMostInputBase = 36;
// A number with its share of a container.
constexpr std::size_t kNumberCost = 3 * sizeof(Number);

Number Truth(bool value) { return Number::Of(value ? 1 : 0); }

}  // namespace

bool Machine::Run(const Code& code) {
  frames_.assign(1, {&code, nullptr, 0});
  try {
    while (!halted_ && frames_.back().next < frames_.back().code->instructions.size()) {
      Frame& frame = frames_.back();
      Execute(frame.code->instructions[frame.next++]);
    }
  } catch (const RuntimeError& error) {
    Report("error", error.message);
    while (frames_.size() > 1) LeaveFrame();
    stack_.clear();
    passed_arrays_.clear();
  }
  return !halted_;
}

void Machine::Execute(const Instruction& instruction) {
  CheckBudget();
  const std::size_t argument = instruction.argument;
  const std::string_view text = frames_.back().code->TextOf(instruction);
  switch (instruction.op) {
    case Op::kConstant: {
      const auto base = frames_.size() > 1 ? frames_.back().input_base : Setting(kInputBase);
      return stack_.push_back(Number::Parse(text, static_cast<int>(base)));
    }
    case Op::kInteger: return stack_.push_back(Number::Of(static_cast<std::int64_t>(argument)));
    case Op::kLoad: return stack_.push_back(program_[argument].value);
    case Op::kStore: return Store(argument, stack_.back());
    case Op::kLoadElement: return stack_.push_back(Element(argument, Pop()));
    case Op::kStoreElement: {
      const Number value = Pop();
      return stack_.push_back(Element(argument, Pop()) = value);
    }
    case Op::kPassArray: return passed_arrays_.push_back(ArrayOf(argument));
    case Op::kCall: return Call(argument, text);
    case Op::kReturn: return Return();
    case Op::kBinary: {
      const Number right = Pop();
      return stack_.push_back(Calculate(Pop(), text, right));
    }
    case Op::kNegate: return stack_.push_back(-Pop());
    case Op::kNot: return stack_.push_back(Truth(Pop().is_zero()));
    case Op::kLength: return stack_.push_back(Number::Of(Pop().Length()));
    case Op::kScaleOf: return stack_.push_back(Number::Of(Pop().scale));
    case Op::kSquareRoot:
      if (stack_.back().is_negative()) throw RuntimeError{"Square root of a negative number"};
      return stack_.push_back(SquareRoot(Pop(), Setting(kScale)));
    case Op::kRead: return stack_.push_back(Read());
    case Op::kDuplicate: return stack_.push_back(stack_.back());
    case Op::kDrop: return stack_.pop_back();
    case Op::kJump:
    case Op::kJumpIfZero:
      if (instruction.op == Op::kJump || Pop().is_zero()) frames_.back().next = argument;
      return;
    case Op::kShow: PrintNumber(Pop()); return Print("\n");
    case Op::kPrintNumber: return PrintNumber(Pop());
    case Op::kPrintText: return Print(text);
    case Op::kHalt: halted_ = true; return;
  }
}

void Machine::Report(std::string_view severity, std::string_view message) {
  const Frame& frame = frames_.back();
  ctx_.WriteError(fmt::format("Runtime {} (func={}, adr={}): {}\n", severity,
                              frame.callee != nullptr ? frame.callee->name : "(main)",
                              frame.code->instructions[frame.next - 1].address, message));
}

Number Machine::Pop() {
  Number top = std::move(stack_.back());
  stack_.pop_back();
  return top;
}

void Machine::Store(NameId name, const Number& value) {
  Symbol& symbol = program_[name];
  if (name >= kLast) {
    symbol.value = value;
    return;
  }
  const std::int64_t wanted = value.ToInt64();
  const std::int64_t allowed = std::clamp<std::int64_t>(
      wanted, name == kScale ? 0 : 2, name == kInputBase ? kMostInputBase : INT32_MAX);
  symbol.value = Number::Of(allowed);
  if (allowed == wanted) return;
  if (name == kScale && wanted < 0) return Report("warning", "negative scale, set to 0");
  Report("warning", fmt::format("{} too {}, set to {}", symbol.name,
                                wanted < allowed ? "small" : "large", allowed));
}

const std::shared_ptr<Array>& Machine::ArrayOf(NameId name) {
  std::shared_ptr<Array>& array = program_[name].array;
  if (!array) array = std::make_shared<Array>();
  return array;
}

Number& Machine::Element(NameId name, const Number& index) {
  const std::int64_t position = index.ToInt64();
  if (position < 0 || position > kMostIndex) {
    throw RuntimeError{fmt::format("Array {} subscript out of bounds.", program_[name].name)};
  }
  Array& array = *ArrayOf(name);
  array.charge.Set((array.elements.size() + 1) * kNumberCost);
  return array.elements[position];
}

Number Machine::Calculate(const Number& left, std::string_view op, const Number& right) {
  switch (op[0]) {
    case '+': return left + right;
    case '-': return left - right;
    case '*': return Multiply(left, right, Setting(kScale));
    case '/':
      if (right.is_zero()) throw RuntimeError{"Divide by zero"};
      return Divide(left, right, Setting(kScale));
    case '%':
      if (right.is_zero()) throw RuntimeError{"Modulo by zero"};
      return Remainder(left, right, Setting(kScale));
    case '^': return Power(left, right);
    case '!': return Truth(left != right);
    default: {
      const auto order = left <=> right;
      return Truth(op.contains(order < 0 ? '<' : order > 0 ? '>' : '='));
    }
  }
}

Number Machine::Power(const Number& base, const Number& exponent) {
  if (exponent.scale > 0) Report("warning", "non-zero scale in exponent");
  const std::int64_t count = exponent.ToInt64();
  if (std::abs(count) == INT64_MAX) throw RuntimeError{"exponent too large in raise"};
  if (base.is_zero() && count < 0) throw RuntimeError{"divide by zero"};
  return Raise(base, count, Setting(kScale));
}

Number Machine::Read() {
  ctx_.out.Flush();
  std::string word;
  for (std::string_view byte; !(byte = ctx_.in.NextBytes(1)).empty();) {
    if (IsSpace(byte[0]) && !word.empty()) break;
    if (!IsSpace(byte[0])) word += byte;
    RequireMemory(word.size());
  }
  const bool negative = word.starts_with('-');
  if (negative || word.starts_with('+')) word.erase(0, 1);
  const auto is_digit = [](char c) { return IsDigit(c) || (c >= 'A' && c <= 'Z'); };
  const std::size_t digits = std::count_if(word.begin(), word.end(), is_digit);
  if (digits == 0 || digits + (word.contains('.') ? 1 : 0) != word.size()) {
    throw RuntimeError{"read() found no number"};
  }
  const Number number = Number::Parse(word, static_cast<int>(Setting(kInputBase)));
  return negative ? -number : number;
}

void Machine::Call(NameId name, std::string_view kinds) {
  Symbol& callee = program_[name];
  if (!callee.function) throw RuntimeError{fmt::format("Function {} not defined.", callee.name)};
  const Function& function = *callee.function;
  const std::size_t count = function.parameter_count;
  if (kinds.size() != count) throw RuntimeError{"Parameter number mismatch"};
  for (std::size_t i = 0; i < count; ++i) {
    if ((kinds[i] == 'n') != (function.locals[i].kind == Local::Kind::kNumber)) {
      throw RuntimeError{"Parameter type mismatch"};
    }
  }
  if (function.native != nullptr) {
    Number result = function.native(std::span(stack_).last(count), Setting(kScale));
    stack_.resize(stack_.size() - count);
    return stack_.push_back(std::move(result));
  }
  charge_.Set((frames_.size() + shadowed_.size() + stack_.size()) * kNumberCost);
  for (std::size_t i = function.locals.size(); i-- > 0;) {
    const Local& local = function.locals[i];
    Shadowed& other = shadowed_.emplace_back();
    if (i < count && local.kind == Local::Kind::kNumber) {
      other.value = Pop();
    } else if (i < count) {
      other.array = std::move(passed_arrays_.back());
      passed_arrays_.pop_back();
      if (local.kind == Local::Kind::kArray) other.array = std::make_shared<Array>(*other.array);
    }
    SwapLocal(local, other);
  }
  frames_.push_back({&function.code, &callee, static_cast<int>(Setting(kInputBase))});
}

void Machine::SwapLocal(const Local& local, Shadowed& other) {
  if (local.kind == Local::Kind::kNumber) {
    std::swap(program_[local.name].value, other.value);
  } else {
    std::swap(program_[local.name].array, other.array);
  }
}

void Machine::Return() {
  const bool is_void = frames_.back().callee->function->is_void;
  LeaveFrame();
  if (!is_void) return;
  Instruction const& use = frames_.back().code->instructions[frames_.back().next++];
  if (use.op != Op::kShow && use.op != Op::kDrop)
    throw RuntimeError{"void expression has no value"};
  stack_.pop_back();
}

void Machine::LeaveFrame() {
  for (const Local& local : frames_.back().callee->function->locals) {
    SwapLocal(local, shadowed_.back());
    shadowed_.pop_back();
  }
  frames_.pop_back();
}

void Machine::PrintNumber(Number number) {
  Print(number.Format(Setting(kOutputBase)));
  program_[kLast].value = std::move(number);
}

void Machine::Print(std::string_view text) {
  for (const char byte : text) {
    column_ = byte == '\n' ? 0 : column_ + 1;
    if (column_ + 1 == line_length_) {
      ctx_.out.Write("\\\n");
      column_ = 1;
    }
    ctx_.out.Put(byte);
  }
}

}  // namespace shunt::commands::bc
