#include "policy/rules/rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/result.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "policy/catalog.h"

namespace shunt::policy {
namespace {

using Match = PathPatterns::Match;

Expected<std::vector<CommandPattern>> ParseAll(std::span<const std::string> texts) {
  std::vector<CommandPattern> patterns;
  for (const std::string& text : texts) patterns.push_back(SHUNT_TRY(CommandPattern::Parse(text)));
  return patterns;
}

Expected<void> AddAll(std::span<const std::string> texts, std::size_t id, PathPatterns& patterns) {
  for (const std::string& text : texts) {
    SHUNT_TRY(CheckPathPattern(text));
    patterns.Add(text, id);
  }
  return {};
}

std::optional<std::size_t> DeepestMatch(const PathPatterns& patterns, std::string_view path) {
  std::vector<Match> matches;
  patterns.Find(path, matches);
  if (matches.empty()) return std::nullopt;
  return std::ranges::max(matches, {}, &Match::depth).depth;
}

}  // namespace

Expected<void> CheckVariablePattern(std::string_view pattern) {
  const auto fits = [](char c) { return IsAlnum(c) || std::string_view("_*?[]!^-").contains(c); };
  const bool has_stray_dash = pattern.contains('-') && !pattern.contains('[');
  if (!pattern.empty() && std::ranges::all_of(pattern, fits) && !has_stray_dash) return {};
  return Fail("the variable pattern '{}' can never match a name", pattern);
}

Expected<Rules> Rules::Compile(const std::string& name, const Profile& profile) {
  Rules rules;
  const std::string policy = "profile " + name;
  if (profile.allow) rules.allowed_ = SHUNT_TRY(ParseAll(*profile.allow));
  for (const Rule& rule : profile.deny) SHUNT_TRY(rules.Add(rule, Refusal::Kind::kDeny, policy));
  for (const Rule& rule : profile.ask) SHUNT_TRY(rules.Add(rule, Refusal::Kind::kPending, policy));
  SHUNT_TRY(AddAll(profile.hide_paths, 0, rules.hidden_));
  for (const std::string& pattern : profile.show_paths) {
    SHUNT_TRY(AddAll({&pattern, 1}, rules.shown_names_.size(), rules.shown_));
    rules.shown_names_.emplace_back(BaseName(pattern));
  }
  for (const std::string& pattern : profile.hide_variables) {
    SHUNT_TRY(CheckVariablePattern(pattern));
    rules.hidden_variables_.emplace_back(pattern);
  }
  return rules;
}

Expected<void> Rules::Add(const Rule& rule, Refusal::Kind kind, std::string policy) {
  if (rule.commands.empty() && rule.paths.empty()) {
    return Fail("a rule without commands or paths can never match");
  }
  if (!rule.source.empty()) policy += fmt::format(" ({})", rule.source);
  CompiledRule compiled{{kind, rule.reason.empty() ? "no reason given" : rule.reason, policy},
                        SHUNT_TRY(ParseAll(rule.commands))};
  SHUNT_TRY(AddAll(rule.paths, path_rules_.size(), paths_));
  if (kind == Refusal::Kind::kPending) (rule.paths.empty() ? asks_commands_ : asks_paths_) = true;
  (rule.paths.empty() ? command_rules_ : path_rules_).push_back(std::move(compiled));
  return {};
}

bool Rules::CompiledRule::Covers(CommandWords& command) const {
  return !command.words().empty() &&
         std::ranges::any_of(
             commands, [&](const CommandPattern& pattern) { return pattern.Covers(command); });
}

const Refusal* Rules::JudgeCommand(CommandWords& command) const {
  for (const CompiledRule& rule : command_rules_) {
    if (rule.Covers(command)) return &rule.refusal;
  }
  return nullptr;
}

const Refusal* Rules::JudgePath(std::string_view path, std::span<const std::string> words) const {
  std::vector<Match> matches;
  paths_.Find(path, matches);
  if (matches.empty()) return nullptr;
  std::ranges::sort(matches, [](const Match& a, const Match& b) {
    return std::tie(b.depth, a.id) < std::tie(a.depth, b.id);
  });
  CommandWords command(words);
  for (const Match& match : matches) {
    const CompiledRule& rule = path_rules_[match.id];
    if (rule.commands.empty() || rule.Covers(command)) return &rule.refusal;
  }
  return nullptr;
}

Rules::Listing Rules::CheckListing(CommandWords& command) const {
  const auto allows = [&](const CommandPattern& pattern) { return pattern.Allows(command); };
  if (!allowed_ || std::ranges::any_of(*allowed_, allows)) return Listing::kAllowed;
  return ListsName(ProgramName(command.words().front())) ? Listing::kWordsMissing
                                                         : Listing::kNameMissing;
}

bool Rules::ListsName(std::string_view name) const {
  return !allowed_ || std::ranges::any_of(*allowed_, [&](const CommandPattern& pattern) {
    return pattern.Names(name);
  });
}

bool Rules::HidesPath(std::string_view path) const {
  if (path == "/") return false;
  const std::optional<std::size_t> hiding = DeepestMatch(hidden_, path);
  // The directories on the way to something that is shown stay visible.
  return hiding && DeepestMatch(shown_, path) <= hiding && shown_.DeepestThrough(path) <= *hiding;
}

bool Rules::ShowsByName(std::string_view path) const {
  std::vector<Match> matches;
  shown_.Find(path, matches);
  return std::ranges::any_of(
      matches, [&](const Match& match) { return shown_names_[match.id] == BaseName(path); });
}

bool Rules::HidesVariable(std::string_view name) const {
  return std::ranges::any_of(hidden_variables_,
                             [&](const Pattern& pattern) { return pattern.Matches(name); });
}

bool Rules::DependsOnPlace(std::string_view directory) const {
  // Under a pattern that shows, a name that would be hidden elsewhere is not.
  return paths_.MayCoverBelow(directory) || hidden_.MayCoverBelow(directory) ||
         shown_.MayCoverBelow(directory) || DeepestMatch(shown_, directory).has_value() ||
         DeepestMatch(paths_, directory).has_value();
}

}  // namespace shunt::policy
