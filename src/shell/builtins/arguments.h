// How builtins read their arguments.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "shell/builtins/builtin.h"

namespace shunt::shell {

// The status of a builtin that was called wrongly.
inline constexpr int kUsageStatus = 2;

struct BuiltinOptions {
  bool Has(char letter) const { return letters.contains(letter); }
  // The one of `rivals` that was typed last, or 0.
  char LastOf(std::string_view rivals) const;
  // That of the option's last use.
  std::optional<std::string_view> Value(char letter) const;

  std::string letters;                                    // In the order typed.
  std::vector<std::pair<char, std::string_view>> values;  // Likewise.
  std::span<const std::string> operands;
};

// `known` lists the letters, with a colon after each that takes a value. After a mistake or
// --help, this has printed the usage and gives nothing: return kUsageStatus.
std::optional<BuiltinOptions> ParseOptions(Invocation& call, std::string_view known);

// Prints "NAME: usage: SYNOPSIS" on stderr, and returns kUsageStatus.
int PrintUsage(Invocation& call);

// A decimal number as builtins take it: with an optional sign, and blanks around it.
std::optional<int64_t> ParseNumber(std::string_view text);

// These say so if `text` is not a variable's name, or neither that nor name[subscript].
bool CheckName(Invocation& call, std::string_view text);
bool CheckReference(Invocation& call, std::string_view text);

}  // namespace shunt::shell
