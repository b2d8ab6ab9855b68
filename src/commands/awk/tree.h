#pragma once

#include <deque>
#include <string>
#include <vector>

#include "base/tasks/budget.h"
#include "commands/awk/program.h"

namespace shunt::commands::awk {

// An expression or a statement. The comments list its children; one in brackets may be null.
struct Node {
  enum class Kind : std::uint8_t {
    kNumber,
    kString,
    kRegex,
    kTypedRegex,
    kVariable,
    kField,    // index
    kElement,  // array, subscript
    kList,     // the parts of a subscript
    kGroup,    // an expression in parentheses
    kAssign,   // target, value
    kUpdate,   // target, value: += and the like, by `op`
    kPostAdd,  // target, amount
    kBinary,   // left, right: arithmetic by `op`
    kUnary,    // operand, by `op`
    kConcat,   // the parts
    kCompare,  // left, right, by `text`
    kMatch,    // text, expression
    kIn,       // subscript, array
    kNot,
    kAnd,
    kOr,
    kChoice,      // condition, then, else
    kCall,        // the arguments of function `index`
    kCallByName,  // the variable, then the arguments
    kBuiltin,     // the arguments
    kGetline,     // [target], [source]

    kBlock,
    kIf,      // condition, then, [else]
    kLoop,    // [start], [condition], [step], body
    kDo,      // as kLoop
    kForIn,   // variable, array, body
    kSwitch,  // value, then a [label] and a block for each case
    kRange,   // first pattern, last pattern, action; `index` is the global that holds its state
    kPrint,   // [destination], then the arguments; `op` tells printf
    kDelete,  // an array or an element
    kBreak,
    kContinue,
    kNext,
    kNextFile,
    kExit,    // [status]
    kReturn,  // [value]
  };

  bool IsAssignable() const {
    return kind == Kind::kVariable || kind == Kind::kField || kind == Kind::kElement;
  }
  const Node& operator[](std::size_t child) const { return *children[child]; }

  Kind kind;
  Position position;
  std::vector<Node*> children;
  std::string text;
  double number = 0;
  std::uint32_t index = 0;  // For a variable, its operand.
  Op op{};
  Builtin builtin{};
  Redirect redirect = Redirect::kNone;
  bool has_effects = false;  // It may change a variable.
};

struct Tree {
  struct Function {
    Routine routine;
    Node* body = nullptr;
  };

  std::deque<Node> nodes;
  std::array<std::vector<Node*>, kPhaseCount> rules;
  std::vector<Function> functions;
  std::vector<std::string> globals;
  std::vector<bool> may_be_array;  // For each global.
  std::array<bool, kSpecialCount> mentions{};
  MemoryCharge charge;
};

// These die on a mistake in the program.
Tree Parse(std::span<const Source> sources, const Warner& warn);
Program Compile(const Tree& tree);

}  // namespace shunt::commands::awk
