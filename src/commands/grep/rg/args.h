#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/grep/patterns.h"

namespace shunt::commands::rg {

enum class Case : std::uint8_t { kSensitive, kIgnored, kSmart };
enum class Report : std::uint8_t { kLines, kCount, kCountMatches, kMatching, kOthers, kJson };
enum class Order : std::uint8_t { kPath, kModified, kAccessed };

// A glob or a type that selects files, or that rules them out.
struct Selector {
  std::string text;
  bool excludes = false;
  bool ignore_case = false;
};

struct Args : PatternWords {
  std::span<const std::string> roots() const { return lists_files ? operands : paths(); }
  std::uint64_t lines_before() const { return before.value_or(around.value_or(0)); }
  std::uint64_t lines_after() const { return after.value_or(around.value_or(0)); }
  // Whether it matters where in a line the matches are.
  bool needs_matches() const {
    return only_matching || column || color || replacement || stats || report == Report::kJson ||
           report == Report::kCountMatches;
  }

  Case letter_case = Case::kSensitive;
  bool fixed = false;
  bool perl = false;
  bool whole_words = false;
  bool whole_line = false;
  bool invert = false;
  bool multiline = false;
  bool dot_matches_newline = false;
  bool text = false;
  bool binary = false;
  bool crlf = false;
  bool chooses_engine = false;  // It takes -P if the pattern needs that.
  bool ascii = false;
  bool unzips = false;
  bool stops_at_mismatch = false;
  std::string encoding = "auto";  // Or "none", or one that iconv lists.
  std::uint64_t most_selected = UINT64_MAX;

  Report report = Report::kLines;
  bool lists_files = false;
  bool lists_types = false;
  bool quiet = false;
  bool silent = false;
  bool includes_zero = false;
  bool stats = false;
  std::optional<bool> names;
  std::optional<bool> line_numbers;
  bool heading = false;
  bool column = false;
  bool line_per_match = false;
  bool byte_offsets = false;
  bool only_matching = false;
  bool null_after_name = false;
  bool color = false;
  bool trims = false;
  bool previews = false;
  bool line_buffered = false;
  std::uint64_t most_columns = 0;
  std::optional<std::string> replacement;
  // -B and -A count for more than -C, in whatever order they come.
  std::optional<std::uint64_t> before;
  std::optional<std::uint64_t> after;
  std::optional<std::uint64_t> around;
  bool passes_all = false;
  std::optional<std::string> context_separator = "--";
  std::string match_mark = ":";
  std::string context_mark = "-";
  std::string path_separator;

  std::vector<Selector> globs;
  std::vector<Selector> types;
  std::vector<std::string> added_types;
  std::vector<std::string> ignore_files;
  bool globs_ignore_case = false;
  bool hidden = false;
  bool heeds_dot_files = true;
  bool heeds_git = true;
  bool heeds_exclude = true;
  bool heeds_named_files = true;
  bool heeds_parents = true;
  bool one_file_system = false;
  bool requires_git = true;
  bool follow_links = false;
  int unrestricted = 0;
  std::uint64_t most_depth = UINT64_MAX;
  std::uint64_t most_size = UINT64_MAX;
  Order order = Order::kPath;
  bool reversed = false;
};

int Run(Context& ctx, const Args& args);

}  // namespace shunt::commands::rg
