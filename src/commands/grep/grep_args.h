#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/grep/patterns.h"
#include "commands/grep/searcher.h"

namespace shunt::commands::grep {

enum class Listing : std::uint8_t { kNone, kMatching, kOthers };
enum class Names : std::uint8_t { kIfSeveral, kAlways, kNever };
enum class Binary : std::uint8_t { kReport, kText, kSkip };
enum class Directories : std::uint8_t { kRead, kSkip, kRecurse };
enum class Devices : std::uint8_t { kReadIfNamed, kRead, kSkip };

struct NameRule {
  enum class Kind : std::uint8_t { kInclude, kExclude, kExcludeFrom, kExcludeDirectory };

  Kind kind;
  std::string text;
};

struct Args : PatternWords {
  bool prints_lines() const { return !quiet && !count && listing == Listing::kNone; }

  std::optional<RegexSyntax> syntax;
  bool ignore_case = false;
  bool whole_words = false;
  bool whole_line = false;
  bool invert = false;
  char delimiter = '\n';
  std::uint64_t most_selected = UINT64_MAX;

  bool quiet = false;
  bool count = false;
  Listing listing = Listing::kNone;
  bool only_matching = false;
  bool silent = false;
  Names names = Names::kIfSeveral;
  std::string label = "(standard input)";
  bool line_numbers = false;
  bool byte_offsets = false;
  bool initial_tab = false;
  bool null_after_name = false;
  bool line_buffered = false;
  bool color = false;

  std::optional<std::uint64_t> before;
  std::optional<std::uint64_t> after;
  std::optional<std::uint64_t> context;
  std::optional<std::string> group_separator = "--";

  Binary binary = Binary::kReport;
  Directories directories = Directories::kRead;
  Devices devices = Devices::kReadIfNamed;
  bool follow_links = false;
  bool decompresses = false;
  std::vector<NameRule> name_rules;
};

int Run(Context& ctx, const Args& args);

}  // namespace shunt::commands::grep
