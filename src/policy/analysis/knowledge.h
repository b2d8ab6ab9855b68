#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/tasks/budget.h"
#include "shell/session_shell.h"
#include "syntax/tree.h"

namespace shunt::policy {

// A word after the expansions that can be known without running anything.
struct Field {
  std::string text;     // As typed if not known.
  std::string partial;  // With what is known filled in; see kUnknownStart.
  bool known = true;
};

// What analysis knows of the shell at one point of a line.
class Knowledge {
 public:
  // A point to come back to.
  struct Mark {
    std::size_t changes;
    std::size_t horizon;
    std::string cwd;
    bool cwd_certain;
  };

  Knowledge(const shell::SessionShell& shell, std::string cwd);

  std::optional<std::string> Get(std::string_view name) const;
  // With no value, the variable becomes unknown.
  void Set(std::string_view name, std::optional<std::string> value);
  void ForgetVariables();

  // The last directory that the line named. It is not certain if the `cd` may not have run, or if
  // another one could not be followed.
  const std::string& cwd() const { return cwd_; }
  bool cwd_certain() const { return cwd_certain_; }
  void ChangeDirectory(const Field& target);
  void DoubtDirectory();

  Mark Here() const;
  // What happened since `mark` happened in a subshell.
  void Undo(const Mark& mark);
  // What happened since `mark` may or may not have happened.
  void Doubt(const Mark& mark);

  // Appends the fields that `word` becomes as a command's argument.
  void Expand(const syntax::Word& word, std::vector<Field>& fields) const;
  // As the value of an assignment: one string, with no splitting or globs.
  Field ExpandWhole(const syntax::Word& word) const;

  // $1, $2 and so on, if they are known.
  std::optional<std::vector<std::string>> positional;

 private:
  struct Change {
    std::string name;  // Empty where everything was forgotten.
    std::optional<std::string> value;
    std::optional<std::size_t> earlier;  // The change to the same variable that this one hides.
  };
  class Expansion;

  std::optional<std::string> ValueOf(const syntax::Parameter& parameter) const;

  const shell::SessionShell& shell_;
  std::vector<Change> changes_;
  std::map<std::string, std::size_t, std::less<>> latest_;
  std::size_t horizon_ = 0;  // Changes before this one are forgotten, and so is the session.
  std::string cwd_;
  bool cwd_certain_ = true;
  MemoryCharge charge_;
};

}  // namespace shunt::policy
