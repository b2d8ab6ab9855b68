#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/regex/regex.h"
#include "commands/grep/rg/args.h"

namespace shunt::commands::rg {

struct Expression {
  // Dies if the patterns do not compile.
  static Expression Compile(Context& ctx, const Args& args);

  // Appends `replacement` for `match`, with $1, $name and ${name} filled in. The search
  // that found it began at `from`.
  void Expand(std::string_view replacement, std::string_view text, std::size_t from,
              RegexSpan match, std::string& out) const;

  Regex matches;  // Says where a match starts and ends.
  Regex lines;    // Selects the same lines, in linear time where it can.
  bool spans_lines = false;
  // `matches` for a text that goes on. None if it may look back past the start of a line.
  std::optional<Regex> open_ended;
};

}  // namespace shunt::commands::rg
