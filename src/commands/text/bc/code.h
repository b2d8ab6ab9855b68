#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/huge_pages.h"
#include "commands/text/bc/number.h"

// A compiled program, for a machine with a stack of numbers.

namespace shunt::commands::bc {

using NameId = std::size_t;

// The names that every program starts with.
enum : NameId { kScale, kInputBase, kOutputBase, kLast };

enum class Op : std::uint8_t {
  kConstant,  // `text`, in the input base.
  kInteger,   // `argument`.
  kLoad,      // These name a variable or array in `argument`. An index lies below a value.
  kStore,     // Leaves the value on the stack.
  kLoadElement,
  kStoreElement,
  kPassArray,
  kCall,  // `text` has a letter for each argument: n for a number and a for an array.
  kReturn,
  kBinary,  // The operator is `text`.
  kNegate,
  kNot,
  kLength,
  kScaleOf,
  kSquareRoot,
  kRead,
  kDuplicate,
  kDrop,
  kJump,  // To the instruction `argument`.
  kJumpIfZero,
  kShow,  // With a newline.
  kPrintNumber,
  kPrintText,
  kHalt,
};

struct Instruction {
  Op op;
  std::uint32_t argument = 0;
  std::uint32_t text_start = 0;  // In Code::texts.
  std::uint32_t text_size = 0;
  std::uint32_t address = 0;  // Where GNU's byte code would be after it, for messages.
};

struct Code {
  std::string_view TextOf(const Instruction& one) const {
    return {texts.data() + one.text_start, one.text_size};
  }

  HugeVector<Instruction> instructions;
  std::string texts;
  MemoryCharge charge;
};

struct Local {
  enum class Kind { kNumber, kArray, kArrayReference };

  NameId name = 0;
  Kind kind = Kind::kNumber;
};

struct Function {
  using Native = Number (*)(std::span<const Number> arguments, Scale scale);

  std::vector<Local> locals;  // The parameters come first.
  std::size_t parameter_count = 0;
  bool is_void = false;
  Code code;
  Native native = nullptr;
};

struct Array {
  std::map<std::int64_t, Number> elements;
  MemoryCharge charge;
};

// One name stands for a variable, an array and a function at once.
struct Symbol {
  std::string name;
  Number value;
  std::shared_ptr<Array> array;
  std::optional<Function> function;
};

class Program {
 public:
  Program() {
    for (const char* name : {"scale", "ibase", "obase", "last"}) Intern(name);
    symbols_[kInputBase].value = symbols_[kOutputBase].value = Number::Of(10);
  }

  NameId Intern(std::string_view name) {
    if (const auto known = ids_.find(name); known != ids_.end()) return known->second;
    charge_.Add(2 * sizeof(Symbol) + name.size());
    Symbol& symbol = symbols_.emplace_back();
    symbol.name = name;
    return ids_[symbol.name] = symbols_.size() - 1;
  }
  Symbol& operator[](NameId name) { return symbols_[name]; }

 private:
  std::deque<Symbol> symbols_;
  std::map<std::string_view, NameId> ids_;
  MemoryCharge charge_;
};

}  // namespace shunt::commands::bc
