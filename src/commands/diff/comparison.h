#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/diff/line_diff.h"
#include "base/regex/regex.h"
#include "commands/diff/diff_args.h"

namespace shunt::commands {

// The lines of two files and the edits between them, ready to print.
struct Comparison {
  diff::Lines before;
  diff::Lines after;
  std::span<const diff::Edit> edits;
};

// What the options say of single lines.
class LineRules {
 public:
  LineRules(const DiffArgs& args, const Environment& env);

  // Whether files with different bytes can count as equal.
  bool ignores_anything() const;
  std::vector<diff::Edit> FindEdits(diff::Lines before, diff::Lines after) const;
  bool StartsFunction(std::string_view line) const;

 private:
  bool ignores_space_at_end() const;
  bool needs_keys() const;
  void MakeKey(std::string_view line, std::string& key) const;
  bool IsIgnored(std::string_view line) const;

  const DiffArgs& args_;
  std::optional<Regex> ignored_;
  std::optional<Regex> function_;
};

inline std::string_view WithoutNewline(std::string_view line) {
  return line.substr(0, line.size() - (line.ends_with('\n') ? 1 : 0));
}

std::string ExpandTabs(std::string_view line, std::size_t tab_size);

// The normal, unified, context, ed and RCS styles. `names` are for the header of those with one.
void PrintEdits(Output& out, const DiffArgs& args, const LineRules& rules,
                const Comparison& comparison, const std::array<std::string, 2>& names);
void PrintColumns(Output& out, const DiffArgs& args, const Comparison& comparison);
void PrintMerged(Output& out, const DiffArgs& args, const Comparison& comparison);

// The values are those of a terminal's escape sequences.
enum class Paint : std::uint8_t { kNone = 0, kHeader = 1, kOld = 31, kNew = 32, kNumbers = 36 };

template <typename Body>
void Painted(Output& out, const DiffArgs& args, Paint paint, const Body& write) {
  const bool shows = args.colored && paint != Paint::kNone;
  if (shows) out.Print("\033[{}m", static_cast<int>(paint));
  write();
  if (shows) out.Write("\033[0m");
}

}  // namespace shunt::commands
