// The tree of a piece of bash text. Nodes are plain data, never change after parsing, and live in
// the Arena that they were parsed into, as does all the text that they view.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace shunt::syntax {

class Arena;
struct Arithmetic;
struct Assignment;
struct Command;
struct Expression;
struct Parameter;

template <typename T>
using Nodes = std::span<const T>;

// No other text has the hash of one that is this short, so comparing hashes is enough.
inline constexpr size_t kLongestInHash = 7;

constexpr uint64_t HashName(std::string_view text) {
  uint64_t hash = text.size();
  if (text.size() <= kLongestInHash) {
    for (size_t i = 0; i < text.size(); ++i)
      hash |= uint64_t{static_cast<unsigned char>(text[i])} << (8 * (i + 1));
  } else {
    for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100'0000'01B3;
    hash |= kLongestInHash + 1;
  }
  // Each step can be undone, so none makes two hashes one.
  hash = (hash ^ hash >> 32) * 0x9E37'79B9'7F4A'7C15;
  return hash ^ hash >> 32;
}

// A variable's name with its hash, so that a loop never hashes it again.
struct Name {
  constexpr Name() : Name(std::string_view()) {}
  constexpr Name(std::string_view name) : text(name), hash(HashName(name)) {}
  constexpr Name(const char* name) : Name(std::string_view(name)) {}
  template <std::convertible_to<std::string_view> String>
  constexpr Name(const String& name) : Name(std::string_view(name)) {}

  std::string_view text;
  uint64_t hash;
};

// ---- Words ----

enum class PartKind : uint8_t {
  kLiteral,        // `text`. Outside kDoubleQuoted its braces, tildes and glob characters are live.
  kQuoted,         // `text`, decoded from '...', $'...' or \c. May be empty.
  kDoubleQuoted,   // `parts`, none of which is kDoubleQuoted.
  kParameter,      // `parameter`.
  kArithmetic,     // `arithmetic`, from $(( )) or $[ ].
  kCommand,        // `command`, from $( ) or backquotes; null if there is none between them.
  kProcessInput,   // `command`, from <( ): a Background command, or null.
  kProcessOutput,  // `command`, from >( ): a Background command, or null.
  kBadCommand,     // A command substitution that bash only parses when it runs; `text` is its code.
  kMalformed,      // An unclosed expansion in a here-document; `text` is the error to report.
};

struct Part {
  PartKind kind = PartKind::kLiteral;
  std::string_view text;  // For an expansion: as typed.
  Nodes<Part> parts;
  union {
    const Parameter* parameter = nullptr;
    const Arithmetic* arithmetic;
    const Command* command;
    const std::string_view* typed;  // For $'...' and $"...". Null for other quotes.
  };
};

struct Word {
  // The simplest patterns, such as test_* and *.py: unquoted, with one star, at an end.
  enum class Star : uint8_t { kOther, kFirst, kLast };

  Nodes<Part> parts;
  std::string_view text;   // As typed.
  std::string_view value;  // With quotes removed, if `is_constant`.
  // Set if the word looks like an assignment and follows a literal declare, typeset, local, export
  // or readonly. `parts` still spell the whole word.
  const Assignment* assignment = nullptr;
  const Name* variable = nullptr;  // Set if it is all of $name or ${name}, in quotes or not.
  Star star = Star::kOther;
  bool is_constant = false;  // Only literal and quoted text.
  bool is_plain = false;     // Constant, and the next three are false: it expands to `value`.
  bool may_glob = false;     // Unquoted literal text has *, ?, [...] or an extended glob.
  bool has_braces = false;   // Unquoted literal text has {, then a comma or two dots, then }.
  bool has_tilde = false;    // Unquoted literal text has ~ at the start, or after = or :.
  bool has_quotes = false;   // Some part is kQuoted or kDoubleQuoted.
};

// Text that is expanded and then evaluated as arithmetic.
struct Arithmetic {
  Word word;  // Expand it to one string, without splitting, tildes or globs.
  // The parsed form, or null if the text is wrong or depends on its expansions. Then expand `word`
  // and call ParseArithmetic, which also gives the error.
  const Expression* compiled = nullptr;
  // Expansions without side effects, such as $x or ${#a[@]}, that `compiled` refers to by
  // Operator::kOperand. `compiled` holds only if each of them expands to a decimal integer.
  Nodes<const Parameter*> operands;
};

// What stands between [ and ]: arithmetic for an indexed array, `word` for an associative one.
struct Subscript : Arithmetic {
  char all = 0;  // '@' or '*' if that is the whole text.
};

enum class ParameterKind : uint8_t {
  kVariable,
  kPositional,  // $0, $1, ${10}: see `position`.
  kSpecial,     // `name` is one of @ * # ? - $ !
};

enum class ParameterOp : uint8_t {
  kNone,
  kBad,                // A "bad substitution", which fails when it is expanded.
  kLength,             // ${#x}
  kNames,              // ${!prefix@} and ${!prefix*}: `letter` is @ or *.
  kKeys,               // ${!a[@]} and ${!a[*]}
  kDefault,            // ${x-operand}; this and the next three may have `colon`.
  kAssign,             // ${x=operand}
  kError,              // ${x?operand}
  kAlternative,        // ${x+operand}
  kRemoveShortPrefix,  // ${x#operand}
  kRemoveLongPrefix,   // ${x##operand}
  kRemoveShortSuffix,  // ${x%operand}
  kRemoveLongSuffix,   // ${x%%operand}
  kReplaceFirst,       // ${x/operand/replacement}
  kReplaceAll,         // ${x//operand/replacement}
  kReplacePrefix,      // ${x/#operand/replacement}
  kReplaceSuffix,      // ${x/%operand/replacement}
  kSlice,              // ${x:offset:length}
  kUpperFirst,         // ${x^operand}
  kUpperAll,           // ${x^^operand}
  kLowerFirst,         // ${x,operand}
  kLowerAll,           // ${x,,operand}
  kToggleFirst,        // ${x~operand}
  kToggleAll,          // ${x~~operand}
  kTransform,          // ${x@letter}; `letter` is 0 if it is unknown.
};

struct Parameter {
  Name name;
  std::string_view text;  // As typed, from the $ on.
  ParameterKind kind = ParameterKind::kVariable;
  ParameterOp op = ParameterOp::kNone;
  bool braced = false;
  bool indirect = false;  // ${!x...}; false for kNames and kKeys.
  bool colon = false;
  char letter = 0;
  uint32_t position = 0;
  const Subscript* subscript = nullptr;
  // Never null for an operator that takes them; a missing one has no parts. Inside double quotes,
  // the operand of - = ? + follows their rules (a single quote is a literal character), whereas
  // patterns and replacements are always parsed as if unquoted.
  const Word* operand = nullptr;
  const Word* replacement = nullptr;
  const Arithmetic* offset = nullptr;
  const Arithmetic* length = nullptr;  // Null if there is no second colon.
};

inline bool IsBareVariable(const Parameter& parameter) {
  return parameter.op == ParameterOp::kNone && parameter.subscript == nullptr &&
         parameter.kind == ParameterKind::kVariable && !parameter.indirect;
}

// Null unless the part is $name or ${name}.
inline const Name* VariableOf(const Part& part) {
  const bool is_bare = part.kind == PartKind::kParameter && IsBareVariable(*part.parameter);
  return is_bare ? &part.parameter->name : nullptr;
}

// One item between the parentheses of an array assignment.
struct ArrayElement {
  Word word;                       // The whole item.
  const Subscript* key = nullptr;  // For [key]=value and [key]+=value.
  bool append = false;
  Word value;  // The same as `word` if there is no key.
};

struct Assignment {
  Name name;
  std::string_view text;  // As typed.
  const Subscript* subscript = nullptr;
  bool append = false;
  bool is_array = false;  // name=(elements) rather than name=value.
  Word value;
  Nodes<ArrayElement> elements;
};

// ---- Arithmetic ----

enum class Operator : uint8_t {
  kNumber,    // `number`.
  kMistake,   // Where parsing failed. bash has carried out what comes before it.
  kOperand,   // Arithmetic::operands[number].
  kVariable,  // `name`, and maybe `subscript`.
  // These change the variable `name` or `name[subscript]`.
  kAssign,  // To `right`, or to its value `combine` `right`.
  kPreIncrement,
  kPreDecrement,
  kPostIncrement,
  kPostDecrement,
  // These apply to `left`.
  kNegate,
  kNot,
  kComplement,
  // These apply to `left` and `right`.
  kPower,
  kMultiply,
  kDivide,
  kRemainder,
  kAdd,
  kSubtract,
  kShiftLeft,
  kShiftRight,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kEqual,
  kNotEqual,
  kBitAnd,
  kBitXor,
  kBitOr,
  kAnd,
  kOr,
  kComma,
  kConditional,  // `condition` ? `left` : `right`.
};

// A long chain such as 1+1+...+1 is as deep as it is long: check the stack when walking it.
struct Expression {
  Operator op = Operator::kNumber;
  Operator combine = Operator::kAssign;  // kAdd for +=, and so on; kAssign for plain =.
  int64_t number = 0;
  Name name;
  const Subscript* subscript = nullptr;
  const Expression* condition = nullptr;
  const Expression* left = nullptr;
  const Expression* right = nullptr;
  std::string_view rest;  // The text from `right` on: bash's "error token" for a division by 0.
};

// ---- Redirections ----

enum class RedirectOp : uint8_t {
  kRead,             // <
  kWrite,            // >
  kClobber,          // >|
  kAppend,           // >>
  kReadWrite,        // <>
  kDuplicateInput,   // <&
  kDuplicateOutput,  // >&
  kWriteBoth,        // &>
  kAppendBoth,       // &>>
  kHereString,       // <<<
  kHereDocument,     // << and <<-
};

struct HereDocument {
  Word body;  // One kQuoted or kDoubleQuoted part. `body.text` is the lines as typed, less tabs.
  std::string_view delimiter;
  bool strip_tabs = false;
  // If the text ended before the delimiter came: the lines of the operator and of that end.
  uint32_t first_line = 0;
  uint32_t unclosed_line = 0;
};

struct Redirection {
  RedirectOp op = RedirectOp::kRead;
  int fd = 0;                 // As written, or else the operator's own.
  bool explicit_fd = false;   // A number was written.
  std::string_view variable;  // The name or name[subscript] in {name}>file.
  Word target;                // For a here-document, its delimiter as typed.
  const HereDocument* here = nullptr;
};

// ---- [[ ]] ----

enum class ConditionKind : uint8_t { kUnary, kBinary, kNot, kAnd, kOr, kGroup };

struct Condition {
  ConditionKind kind = ConditionKind::kUnary;
  std::string_view op;  // Such as -f, == or -lt. A lone word is -n.
  Word left;            // Also the operand of kUnary.
  Word right;
  Nodes<const Condition*> children;  // One for kNot and kGroup; two or more for kAnd and kOr.
};

// ---- Commands ----

enum class CommandKind : uint8_t {
  kSimple,
  kPipeline,
  kAndOr,
  kList,
  kBackground,
  kGroup,
  kSubshell,
  kIf,
  kWhile,
  kFor,
  kArithmeticFor,
  kCase,
  kArithmetic,
  kConditional,
  kFunction,
  kCoprocess,
};

// Each kind has a struct below. A list, pipeline or and-or of one command is just that command.
struct Command {
  template <typename T>
  const T& As() const {
    return static_cast<const T&>(*this);
  }

  CommandKind kind = CommandKind::kSimple;
  bool follows_negation = false;  // It is all that stands after a `!`.
  uint32_t line = 0;
  uint32_t offset = 0;  // Of its first byte, in the text that it was parsed from.
  Nodes<Redirection> redirections;
};

struct SimpleCommand : Command {
  static constexpr CommandKind kKind = CommandKind::kSimple;
  Nodes<Assignment> assignments;
  Nodes<Word> words;
};

struct Pipeline : Command {
  static constexpr CommandKind kKind = CommandKind::kPipeline;
  // `a |& b` is stored as `a 2>&1 | b`. Empty for a lone `!` or `time`.
  Nodes<const Command*> stages;
  bool negated = false;
  bool timed = false;
  bool posix_time = false;  // time -p
};

struct AndOr : Command {
  static constexpr CommandKind kKind = CommandKind::kAndOr;
  struct Link {
    bool on_success = true;  // && rather than ||; true for the first link.
    const Command* command = nullptr;
  };
  Nodes<Link> links;
};

struct List : Command {
  static constexpr CommandKind kKind = CommandKind::kList;
  Nodes<const Command*> commands;
};

struct Background : Command {
  static constexpr CommandKind kKind = CommandKind::kBackground;
  const Command* body = nullptr;
  const Arena* arena = nullptr;  // For Share(): a job may outlive its line.
};

struct Group : Command {
  static constexpr CommandKind kKind = CommandKind::kGroup;
  const Command* body = nullptr;
};

struct Subshell : Command {
  static constexpr CommandKind kKind = CommandKind::kSubshell;
  const Command* body = nullptr;
};

struct If : Command {
  static constexpr CommandKind kKind = CommandKind::kIf;
  struct Branch {
    const Command* condition = nullptr;
    const Command* body = nullptr;
  };
  Nodes<Branch> branches;
  const Command* otherwise = nullptr;  // May be null.
};

struct While : Command {
  static constexpr CommandKind kKind = CommandKind::kWhile;
  bool until = false;
  const Command* condition = nullptr;
  const Command* body = nullptr;
};

struct For : Command {
  static constexpr CommandKind kKind = CommandKind::kFor;
  bool select = false;
  Name variable;      // As typed: it may be no valid name.
  Nodes<Word> words;  // "$@" if there was no `in`.
  const Command* body = nullptr;
};

struct ArithmeticFor : Command {
  static constexpr CommandKind kKind = CommandKind::kArithmeticFor;
  const Arithmetic* start = nullptr;  // Each of the three is null if left out.
  const Arithmetic* condition = nullptr;
  const Arithmetic* step = nullptr;
  const Command* body = nullptr;
};

struct Case : Command {
  static constexpr CommandKind kKind = CommandKind::kCase;
  enum class Ending : uint8_t { kBreak, kFallThrough, kTestNext };  // ;; and ;& and ;;&
  struct Clause {
    Nodes<Word> patterns;
    const Command* body = nullptr;  // May be null.
    Ending ending = Ending::kBreak;
  };
  Word subject;
  Nodes<Clause> clauses;
  bool is_plain = false;  // Every pattern is constant, and every clause ends the command.
};

struct ArithmeticCommand : Command {
  static constexpr CommandKind kKind = CommandKind::kArithmetic;
  const Arithmetic* arithmetic = nullptr;
};

struct Conditional : Command {
  static constexpr CommandKind kKind = CommandKind::kConditional;
  const Condition* condition = nullptr;
};

struct Function : Command {
  static constexpr CommandKind kKind = CommandKind::kFunction;
  Word name;
  const Command* body = nullptr;  // It holds the redirections written after the definition.
  const Arena* arena = nullptr;   // For Share(): a function outlives its line.
};

struct Coprocess : Command {
  static constexpr CommandKind kKind = CommandKind::kCoprocess;
  std::string_view name;
  const Command* body = nullptr;
  const Arena* arena = nullptr;
};

}  // namespace shunt::syntax
