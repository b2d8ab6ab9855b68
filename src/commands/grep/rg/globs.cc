#include "commands/grep/rg/globs.h"

#include <algorithm>

#include "base/text/path.h"
#include "base/text/text.h"

namespace shunt::commands::rg {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

// The first '{' outside brackets, or the size of `glob`. kNone if a bracket is left open.
std::size_t FindBrace(std::string_view glob) {
  for (std::size_t at = 0; at < glob.size(); ++at) {
    if (glob[at] == '{') return at;
    if (glob[at] == '\\') {
      ++at;
    } else if (glob[at] == '[' && (at = glob.find(']', at + 2)) == kNone) {
      return kNone;
    }
  }
  return glob.size();
}

}  // namespace

bool GlobList::Add(std::string_view glob, bool keeps, bool ignore_case) {
  CheckStack();
  CheckBudget();
  if (const std::size_t open = FindBrace(glob); open != glob.size()) {
    const std::size_t close = glob.find('}', open);
    if (close == kNone) return false;
    return std::ranges::all_of(
        Split(glob.substr(open + 1, close - open - 1), ','), [&](auto choice) {
          const std::string one =
              std::string(glob.substr(0, open)).append(choice).append(glob.substr(close + 1));
          return Add(one, keeps, ignore_case);
        });
  }
  constexpr std::size_t kBytesPerCharacter = 64;
  charge_.Add(sizeof(Rule) + glob.size() * kBytesPerCharacter);
  const bool only_directories = glob.ends_with('/');
  if (only_directories) glob.remove_suffix(1);
  Rule rule{{}, glob.contains('/'), only_directories, keeps};
  if (glob.starts_with('/')) glob.remove_prefix(1);
  for (const std::string_view component : Split(glob, '/')) {
    std::optional<Pattern>& added = rule.components.emplace_back();
    if (component != "**") added.emplace(component, PatternOptions{.ignore_case = ignore_case});
  }
  if (!rule.components.back()) rule.components.emplace_back(Pattern("*"));
  rules_.push_back(std::move(rule));
  return true;
}

void GlobList::AddIgnoreFile(std::string_view text) {
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  for (std::string_view line : Split(text, '\n')) {
    while (!line.empty() && IsSpace(line.back()) && !line.ends_with("\\ ")) line.remove_suffix(1);
    if (line.empty() || line.starts_with('#')) continue;
    Add(line.substr(line.starts_with('!') ? 1 : 0), line.starts_with('!'));
  }
}

// On a mismatch, the latest ** takes one more component.
bool GlobList::Rule::Matches(std::string_view path) const {
  if (!components.back()->Matches(BaseName(path))) return false;
  if (!anchored) return true;
  std::size_t next = 0;
  std::size_t after_stars = 0;
  std::string_view path_after_stars;
  while (!path.empty()) {
    if (next < components.size() && !components[next]) {
      after_stars = ++next;
      path_after_stars = path;
    } else if (next < components.size() && components[next]->Matches(TakeComponent(path))) {
      ++next;
    } else if (after_stars == 0) {
      return false;
    } else {
      TakeComponent(path_after_stars);
      path = path_after_stars;
      next = after_stars;
    }
  }
  return next == components.size();
}

std::optional<bool> GlobList::Keeps(std::string_view path, bool is_directory) const {
  for (auto rule = rules_.rbegin(); rule != rules_.rend(); ++rule) {
    if ((is_directory || !rule->only_directories) && rule->Matches(path)) return rule->keeps;
  }
  return std::nullopt;
}

}  // namespace shunt::commands::rg
