#include "commands/diff/comparison.h"

#include <algorithm>

#include "base/text/text.h"
#include "toolkit/inputs.h"

namespace shunt::commands {
namespace {

std::optional<Regex> Compile(std::span<const std::string> patterns, const Environment& env) {
  if (patterns.empty()) return std::nullopt;
  const RegexOptions options{.syntax = RegexSyntax::kGrepBasic, .bytes = UsesByteLocale(env)};
  for (const std::string& pattern : patterns) {
    if (const auto one = Regex::Compile(pattern, options); !one) {
      Die("{}: {}", pattern, one.error().message);
    }
  }
  auto regex = Regex::CompileAny(patterns, options);
  if (!regex) Die("{}", regex.error().message);
  return *std::move(regex);
}

}  // namespace

std::string ExpandTabs(std::string_view line, std::size_t tab_size) {
  std::string expanded;
  std::size_t column = 0;
  for (const char byte : line) {
    if (byte == '\t') {
      const std::size_t spaces = tab_size - column % tab_size;
      RequireMemory(expanded.size() + spaces);
      expanded.append(spaces, ' ');
      column += spaces;
      continue;
    }
    expanded += byte;
    if (byte == '\r') column = 0;
    if (byte == '\b' && column > 0) --column;
    if (byte >= ' ' && byte <= '~') ++column;
  }
  return expanded;
}

LineRules::LineRules(const DiffArgs& args, const Environment& env)
    : args_(args), ignored_(Compile(args.ignored_patterns, env)) {
  std::vector<std::string> patterns = args.function_patterns;
  if (args.shows_c_functions) patterns.emplace_back("^[[:alpha:]$_]");
  function_ = Compile(patterns, env);
}

bool LineRules::ignores_space_at_end() const {
  return args_.ignores_trailing_space || args_.ignores_space_change || args_.ignores_all_space;
}

bool LineRules::needs_keys() const {
  return args_.ignores_case || args_.ignores_tab_expansion || ignores_space_at_end();
}

bool LineRules::ignores_anything() const {
  return needs_keys() || args_.ignores_blank_lines || args_.strips_cr || ignored_;
}

void LineRules::MakeKey(std::string_view line, std::string& key) const {
  while (ignores_space_at_end() && !line.empty() && IsSpace(line.back())) line.remove_suffix(1);
  if (args_.ignores_all_space || args_.ignores_space_change) {
    for (const char byte : line) {
      if (!IsSpace(byte)) {
        key += byte;
      } else if (!args_.ignores_all_space && !key.ends_with(' ')) {
        key += ' ';
      }
    }
  } else if (args_.ignores_tab_expansion) {
    key = ExpandTabs(line, args_.tab_size);
  } else {
    key = line;
  }
  if (!args_.ignores_case) return;
  for (char& byte : key) {
    if (IsAlpha(byte)) byte |= 'a' - 'A';
  }
}

bool LineRules::IsIgnored(std::string_view line) const {
  line = WithoutNewline(line);
  if (args_.ignores_blank_lines && (ignores_space_at_end() ? TrimSpace(line) : line).empty()) {
    return true;
  }
  return ignored_ && ignored_->Contains(line);
}

std::vector<diff::Edit> LineRules::FindEdits(diff::Lines before, diff::Lines after) const {
  diff::Options options{std::max(args_.horizon, args_.context()), args_.minimal, {}};
  if (needs_keys()) {
    options.make_key = [this](std::string_view line, std::string& key) { MakeKey(line, key); };
  }
  std::vector<diff::Edit> edits = diff::FindEdits(before, after, options);
  const auto is_ignored = [this](std::string_view line) { return IsIgnored(line); };
  for (diff::Edit& edit : edits) {
    CheckBudget();
    edit.ignored = std::ranges::all_of(edit.before.Of(before), is_ignored) &&
                   std::ranges::all_of(edit.after.Of(after), is_ignored);
  }
  return edits;
}

bool LineRules::StartsFunction(std::string_view line) const {
  return function_ && function_->Contains(WithoutNewline(line));
}

}  // namespace shunt::commands
