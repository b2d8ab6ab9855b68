#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "commands/files/find/search.h"

namespace shunt::commands::find {

// A word of the expression that is not an operator.
struct Primary {
  enum class Takes : std::uint8_t {
    kNothing,
    kText,
    kFileToRead,
    kFileToWrite,
    kFileAndFormat,
    kCommand,
  };

  std::string_view name;
  Takes takes;
  Predicate (*compile)(Search& search, const Term& term);  // It may Die().
  bool replaces_print = false;
  bool may_change_files = false;
};

std::span<const Primary> Options();
std::span<const Primary> Tests();
std::span<const Primary> TimeTests();
std::span<const Primary> Actions();

// Whether `name` has the form -newerXY. These share the row of -newer.
bool IsTimeComparison(std::string_view name);

// The sign of a numeric argument: +N is more, -N is less, and N is exactly.
struct Comparison {
  // Removes the sign from `text`.
  static Comparison Take(std::string_view& text);

  bool Holds(std::uint64_t value, std::uint64_t limit) const {
    return sign == '+' ? value > limit : sign == '-' ? value < limit : value == limit;
  }

  char sign = '=';
};

[[noreturn]] void DieOfArgument(const Term& term);
// Of the file that a term's argument names.
FileInfo ReferenceInfo(Search& search, const Term& term);

// A predicate that applies `test` to the current file's status.
template <typename Test>
Predicate OnInfo(Search& search, Test test) {
  return [&search, test] {
    const FileInfo* info = search.Info();
    return info != nullptr && test(*info);
  };
}

}  // namespace shunt::commands::find
