#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "commands/awk/lexer.h"

// Bytecode for a register machine.

namespace shunt::commands::awk {

// A register. The lowest bit tells a global or a constant from a slot of the running function.
using Operand = std::uint32_t;

inline constexpr Operand kNoOperand = UINT32_MAX;
constexpr Operand GlobalOperand(std::size_t index) { return static_cast<Operand>(index * 2); }
constexpr Operand LocalOperand(std::size_t index) { return static_cast<Operand>(index * 2 + 1); }
constexpr bool IsLocal(Operand operand) { return operand % 2 == 1; }

// The fields of an instruction are called a, b, c and d. "list" is the c operands that start at
// Program::lists[b]. A jump goes to d; a conditional one does so if its test gives `mode`.
enum class Op : std::uint8_t {
  kMove,            // a = b
  kShare,           // a = b, which may be or become an array
  kRequireScalar,   // a
  kSpecialChanged,  // the Special a has been set

  kAdd,  // a = b + c
  kSubtract,
  kMultiply,
  kDivide,
  kModulo,
  kPower,
  kNegate,    // a = -b
  kToNumber,  // a = +b
  kConcat,    // a = list, joined by SUBSEP if `mode`
  kAppend,    // a = a list

  kField,          // a = $b
  kFieldNumber,    // a = +$b
  kSetField,       // $a = b
  kFieldCount,     // a = NF
  kSetFieldCount,  // NF = a

  kElement,          // a = b[c]
  kShareElement,     // a = b[c], which may be or become an array
  kSubarray,         // a = b[c], which is an array
  kSetElement,       // b[c] = a
  kAddToElement,     // b[c] += a; d = its old value, unless absent
  kTally,            // b[c] += a, or b += a without c, for a helper's owner
  kAppendToElement,  // a[d] = a[d] list
  kDelete,           // delete b[c]
  kClear,            // delete b
  kStartLoop,        // a = the keys of b

  kJump,
  kJumpIfTrue,  // a
  kJumpIfLess,  // a < b
  kJumpIfLessOrEqual,
  kJumpIfEqual,
  kJumpIfMatch,  // a ~ b, where $0 stands for an absent a
  kJumpIfIn,     // a in b
  kJumpIfKey,    // a = the next of the keys b, if there is one

  kPrint,       // list, to the Redirect `mode` named a
  kPrintf,      // likewise
  kGetline,     // a = getline b, from the Redirect `mode` named c; $0 stands for an absent b
  kBuiltin,     // a = the Builtin `mode` of list; sub and gsub leave their new text in d
  kCall,        // a = the function d of list
  kCallByName,  // a = the function named d of list
  kReturn,      // a
  kStop,        // with the Flow `mode`; a is the exit status, unless absent
};

enum class Flow : std::uint8_t { kDone, kNext, kNextFile, kExit };

struct Instruction {
  Op op;
  std::uint8_t mode = 0;
  Operand a = kNoOperand;
  Operand b = kNoOperand;
  Operand c = kNoOperand;
  Operand d = kNoOperand;
};

// A function, or all the rules of one phase.
struct Routine {
  std::string name;
  std::vector<std::string> parameters;
  std::size_t slots = 0;  // The parameters, then temporaries.
  std::size_t entry = 0;
  std::size_t end = 0;
  bool is_defined = false;
};

enum Phase : std::uint8_t { kBegin, kBeginFile, kMain, kEndFile, kEnd, kPhaseCount };

inline constexpr std::array<std::string_view, kPhaseCount> kPhaseNames{"BEGIN", "BEGINFILE", "",
                                                                       "ENDFILE", "END"};

struct Constant {
  enum class Kind : std::uint8_t { kUnassigned, kNumber, kString, kRegex };

  Kind kind = Kind::kUnassigned;
  double number = 0;
  std::string text;
};

// It refers to the sources that it was made from.
struct Program {
  std::vector<Instruction> code;
  std::vector<Position> positions;  // Of each instruction.
  std::vector<Operand> lists;
  std::vector<std::string> globals;
  std::vector<Constant> constants;  // Their registers follow those of the globals.
  std::vector<Routine> functions;
  std::array<Routine, kPhaseCount> phases;
  std::array<bool, kSpecialCount> mentions{};
};

}  // namespace shunt::commands::awk
