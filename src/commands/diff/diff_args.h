#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "toolkit/context.h"

namespace shunt::commands {

struct DiffArgs {
  enum class Style : std::uint8_t { kNormal, kContext, kUnified, kEd, kRcs, kColumns, kMerged };
  // The kinds of groups of lines. The first three are also the kinds of lines.
  enum Group : std::uint8_t { kOld, kNew, kUnchanged, kChanged };

  Style style() const;
  std::size_t context() const;
  bool shows_functions() const { return shows_c_functions || !function_patterns.empty(); }

  std::optional<Style> chosen_style;
  std::optional<std::size_t> chosen_context;
  bool brief = false;
  bool reports_identical = false;
  bool colored = false;
  std::vector<std::string> labels;
  bool shows_c_functions = false;
  std::vector<std::string> function_patterns;
  bool expands_tabs = false;
  bool initial_tab = false;
  bool bare_empty_lines = false;
  std::size_t tab_size = 8;
  std::size_t width = 130;
  bool left_column = false;
  bool omits_common = false;
  std::array<std::optional<std::string>, 4> group_formats;
  std::array<std::optional<std::string>, 3> line_formats;

  bool ignores_case = false;
  bool ignores_tab_expansion = false;
  bool ignores_trailing_space = false;
  bool ignores_space_change = false;
  bool ignores_all_space = false;
  bool ignores_blank_lines = false;
  std::vector<std::string> ignored_patterns;
  bool strips_cr = false;
  bool as_text = false;
  bool minimal = false;
  std::size_t horizon = 0;

  bool recursive = false;
  bool follows_links = true;
  bool absent_is_empty = false;
  bool absent_first_is_empty = false;
  bool ignores_name_case = false;
  std::vector<std::string> excludes;
  std::vector<std::string> exclude_files;
  std::string starting_file;
  std::optional<std::string> from_file;
  std::optional<std::string> to_file;
  std::vector<std::string_view> operands;  // Views of the command's own words.
};

int RunDiff(Context& ctx, const DiffArgs& args);

}  // namespace shunt::commands
