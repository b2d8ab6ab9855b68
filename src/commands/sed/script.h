#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/regex/regex.h"
#include "base/tasks/budget.h"

// A parsed sed script.

namespace shunt::commands::sed {

// The status after a failure to read or write.
inline constexpr int kIoFailure = 4;

struct FlaggedRegex : Regex {
  bool is_per_part = false;  // Under M and -z, each part between NULs is a text of its own.
};

// Without a value it stands for the expression that was used last.
using Expression = std::optional<FlaggedRegex>;

struct Address {
  enum class Kind : std::uint8_t {
    kNone,
    kLine,
    kEvery,  // FIRST~STEP
    kLast,
    kRegex,
    kFollowing,   // +N
    kToMultiple,  // ~N
  };

  Kind kind = Kind::kNone;
  std::uint64_t number = 0;
  std::uint64_t step = 0;
  Expression regex;
};

// One part of the right side of `s`.
struct Piece {
  enum class Kind : std::uint8_t { kText, kGroup, kCase };

  Kind kind = Kind::kText;
  char letter = 0;  // Of \L, \U, \E, \l or \u.
  std::size_t group = 0;
  std::string text;
};

struct Substitution {
  Expression regex;
  std::vector<Piece> pieces;
  std::size_t highest_group = 0;
  std::uint64_t occurrence = 0;  // 0 if none was given.
  bool global = false;
  bool evaluates = false;
  bool prints = false;
  bool prints_before_evaluating = false;
};

struct Statement {
  Address first;
  Address last;
  bool negated = false;
  char name = 0;
  std::string text;  // To output or run, or a file's name.
  std::optional<std::uint64_t> number;
  std::size_t target = 0;  // The statement that a branch goes to, or that follows a block.
  Substitution substitution;
  std::vector<std::pair<std::string, std::string>> translations;
  std::string byte_table;  // Stands in for those if they are all of single bytes.
};

struct Script {
  std::vector<Statement> statements;
  bool quiet = false;  // It starts with "#n".
  MemoryCharge charge;
};

// The text of one -e or -f.
struct Source {
  std::string text;
  std::optional<std::string> file;
};

struct Dialect {
  bool extended = false;
  bool bytes = false;
  bool sandbox = false;
  bool has_nul_lines = false;
};

// Dies with GNU's message and position.
Script ParseScript(std::span<const Source> sources, const Dialect& dialect);

}  // namespace shunt::commands::sed
