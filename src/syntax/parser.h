// Turns bash text into a tree. Wrong text gives a SyntaxError; text that is nested too deeply or is
// too large ends the line through the budget.
#pragma once

#include <expected>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "syntax/arena.h"
#include "syntax/tree.h"

namespace shunt::syntax {

struct SyntaxError {
  std::string message;      // Such as "syntax error near unexpected token `fi'".
  std::string source_line;  // The line that bash quotes after that message; often empty.
  uint32_t line = 0;
  bool is_in_condition = false;  // Inside [[ ]].
  bool incomplete = false;       // More input could make it right.
};

template <typename T>
using Parsed = std::expected<T, SyntaxError>;

// A complete command: all up to an unquoted newline at the top level.
struct Statement {
  const Command* command = nullptr;
  uint32_t offset = 0;  // Where parsing it began, so that it can be parsed again with aliases.
  uint32_t line = 1;    // The line at `offset`.
  std::optional<bool> extglob;  // The option's value with which it was read, if that mattered.
};

struct Program {
  std::shared_ptr<Arena> arena;
  std::string_view source;
  Nodes<Statement> statements;  // Empty if the text holds only blanks and comments.
  // The text ended inside a here-document or after a backslash. bash runs such text, but a
  // terminal should ask for more.
  bool open_ended = false;
  // It was read with aliases that may not be in force when it runs, so run `source` instead.
  bool is_forecast = false;
};

// The value of the alias with this name, if there is one.
using AliasLookup = std::function<std::optional<std::string_view>(std::string_view name)>;

// Parses all of `source`, which it copies. Text that is wrong with this value of `extglob` is tried
// with the other one, since it may change the option itself.
Parsed<Program> Parse(std::string_view source, bool extglob = false,
                      const AliasLookup* aliases = nullptr);
// The same with the aliases that `source` itself defines in so many words, from the statement
// after each definition on.
Parsed<Program> ParseWithOwnAliases(std::string_view source, bool extglob,
                                    const AliasLookup& earlier);

// Parses one complete command at a time, as bash does for scripts, eval and source.
class StatementReader {
 public:
  explicit StatementReader(std::string_view source, uint32_t first_line = 1);

  // The next command, or null at the end. It lives as long as arena().
  Parsed<const Command*> Next(bool extglob, const AliasLookup* aliases);

  const std::shared_ptr<Arena>& arena() const { return arena_; }
  std::string_view rest() const { return source_.substr(offset_); }
  uint32_t line() const { return line_; }
  bool open_ended() const { return open_ended_; }  // As in Program.

 private:
  std::shared_ptr<Arena> arena_;
  std::string_view source_;
  size_t offset_ = 0;
  uint32_t line_;
  bool open_ended_ = false;
};

// The functions below parse text that turns up at run time. They copy it into `arena`, which must
// be owned by a shared_ptr if the text can hold a command substitution.

// All of `text` as one word: blanks and operators in it are literal.
Parsed<const Word*> ParseWord(Arena& arena, std::string_view text);
// As the body of a here-document, or a prompt after its backslash escapes are decoded.
const Word* ParseHereText(Arena& arena, std::string_view text);
// The text between the brackets of name[...].
Parsed<const Subscript*> ParseSubscript(Arena& arena, std::string_view text);
// A parameter without its $: name, name[subscript], digits or a special one, as ${!x}, namerefs,
// unset, read and printf -v take. Null if `text` is anything else.
const Parameter* ParseReference(Arena& arena, std::string_view text);
// "(a b [k]=v)", parentheses included, as `declare -a "x=(...)"` takes.
Parsed<Nodes<ArrayElement>> ParseArrayLiteral(Arena& arena, std::string_view text);
// Arithmetic whose expansions are done. Blank text is 0.
struct ParsedArithmetic {
  const Expression* expression;
  // If its evaluation ends at an Operator::kMistake: bash's message, such as
  // `1 +: syntax error: operand expected (error token is "+")`.
  std::string mistake;
};
ParsedArithmetic ParseArithmetic(Arena& arena, std::string_view text);

// Letters, digits and underscores, not starting with a digit.
bool IsName(std::string_view text);
bool IsReservedWord(std::string_view text);

}  // namespace shunt::syntax
