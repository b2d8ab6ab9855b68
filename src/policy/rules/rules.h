#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "policy/rules/command_pattern.h"
#include "policy/rules/path_patterns.h"
#include "shunt/profile.h"
#include "shunt/results.h"

namespace shunt::policy {

// The patterns of one profile, ready to judge. Immutable and thread-safe.
class Rules {
 public:
  enum class Listing : std::uint8_t { kAllowed, kNameMissing, kWordsMissing };

  Rules() = default;
  static Expected<Rules> Compile(const std::string& name, const Profile& profile);

  bool judges_commands() const { return !command_rules_.empty() || allowed_.has_value(); }
  bool judges_paths() const { return !paths_.empty(); }
  bool hides_paths() const { return !hidden_.empty(); }
  bool asks_about_commands() const { return asks_commands_; }
  bool asks_about_paths() const { return asks_paths_; }

  // These two return the deciding rule's refusal, which for an ask is of kind kPending; or null.
  const Refusal* JudgeCommand(CommandWords& command) const;
  // `words` are those of the command that acts, if any.
  const Refusal* JudgePath(std::string_view path, std::span<const std::string> words) const;

  Listing CheckListing(CommandWords& command) const;
  bool ListsName(std::string_view name) const;
  bool HidesPath(std::string_view path) const;
  // Whether a pattern of `show` ends in this path's own name, and covers it.
  bool ShowsByName(std::string_view path) const;
  bool HidesVariable(std::string_view name) const;
  // Whether moving `directory` could change which rule covers something in it.
  bool DependsOnPlace(std::string_view directory) const;

 private:
  struct CompiledRule {
    bool Covers(CommandWords& command) const;

    Refusal refusal;
    std::vector<CommandPattern> commands;
  };

  Expected<void> Add(const Rule& rule, Refusal::Kind kind, std::string policy);

  std::optional<std::vector<CommandPattern>> allowed_;
  std::vector<CompiledRule> command_rules_;  // Those that deny come first, in both.
  std::vector<CompiledRule> path_rules_;
  PathPatterns paths_;
  PathPatterns hidden_;
  PathPatterns shown_;
  std::vector<std::string> shown_names_;  // The last component of each, by its id.
  std::vector<Pattern> hidden_variables_;
  bool asks_commands_ = false;
  bool asks_paths_ = false;
};

// Why `pattern` could never match a variable's name, if so.
Expected<void> CheckVariablePattern(std::string_view pattern);

}  // namespace shunt::policy
