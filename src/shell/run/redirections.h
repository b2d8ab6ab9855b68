#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "shell/shell.h"

namespace shunt::shell {

// Applies a command's redirections, and undoes them when it is destroyed.
class RedirectionScope {
 public:
  RedirectionScope(Shell& shell, const syntax::Command& command)
      : shell_(shell), command_(command) {}
  ~RedirectionScope() { Restore(); }
  RedirectionScope(const RedirectionScope&) = delete;
  RedirectionScope& operator=(const RedirectionScope&) = delete;

  // bash redirects a program in its own process, so that assignments in the targets do not last.
  void ExpandAsChild() { as_child_ = true; }
  // Expands the targets now, so that they do not see the assignments before a command's name.
  void ExpandAhead();
  // False, after a message, if one of them fails.
  bool Apply();
  // Makes them permanent.
  void Keep();
  // Undoes them and completes the files that were written. Returns `status`, or 1 if that fails.
  int Finish(int status);

 private:
  using Target = std::optional<std::string>;  // None if the word is not exactly one field.

  Target Expand(const syntax::Redirection& redirection);
  Target ExpandInShell(const syntax::Redirection& redirection);
  bool ApplyOne(const syntax::Redirection& redirection, Target target);
  bool Duplicate(const syntax::Redirection& redirection, const std::string& target);
  bool Close(const syntax::Redirection& redirection);
  bool OpenFile(const syntax::Redirection& redirection, syntax::RedirectOp op,
                const std::string& path);
  bool Install(const syntax::Redirection& redirection, StreamPtr stream);
  void Replace(int fd, StreamPtr stream);
  void Restore();

  Shell& shell_;
  const syntax::Command& command_;
  bool as_child_ = false;
  std::vector<Target> expanded_;
  MemoryCharge charge_;
  std::vector<std::pair<int, StreamPtr>> saved_;
  std::vector<std::pair<std::string, StreamPtr>> written_;
};

// For a shell that ends, or ends its line: completes the files that `exec` has left open and that
// no other shell holds. If that fails, so does the shell.
void CommitOwnFiles(Shell& shell);

}  // namespace shunt::shell
