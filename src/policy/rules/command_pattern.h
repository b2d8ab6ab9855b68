#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/text/pattern.h"
#include "toolkit/command.h"

namespace shunt::policy {

// The words of a command, with what its spec makes of them worked out on first need.
class CommandWords {
 public:
  // `cwd` is empty if it is not known.
  explicit CommandWords(std::span<const std::string> words, std::string_view cwd = {})
      : words_(words), cwd_(cwd) {}

  std::span<const std::string> words() const { return words_; }
  const Usage& usage();
  // The same words with a path spelled in each of the other ways that a rule may name it.
  std::vector<std::vector<std::string>> OtherSpellings() const;

 private:
  std::span<const std::string> words_;
  std::string_view cwd_;
  std::optional<Usage> usage_;
};

// A pattern such as "git push" or "rm -rf". Each of its words is a glob over one word.
class CommandPattern {
 public:
  // Fails for a pattern that could never match.
  static Expected<CommandPattern> Parse(std::string_view text);

  // For deny and ask, where a doubt counts as a match: the command may be named by any path, and
  // one without a spec may have other words between the pattern's. git's subcommand must stand
  // where git takes it.
  bool Covers(CommandWords& command) const;
  // For allow.
  bool Allows(CommandWords& command) const;
  bool Names(std::string_view command) const {
    return words_.front().Matches(command) || (command == "." && words_.front().Matches("source"));
  }

 private:
  bool CoversAsSpelled(CommandWords& command) const;
  bool MatchesByMeaning(CommandWords& command) const;

  std::vector<Pattern> words_;
  bool names_subcommand_ = false;  // Its second word is neither an option nor just any word.
  // Set if the name has a spec that tells options from operands.
  bool has_meaning_ = false;
  std::vector<Pattern> options_;
  std::vector<Pattern> operands_;
};

}  // namespace shunt::policy
