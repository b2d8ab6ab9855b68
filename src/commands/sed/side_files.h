#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "commands/sed/script.h"
#include "commands/sed/streams.h"

namespace shunt::commands::sed {

// The files and commands that a script names: r, R, w, W and e.
class SideFiles {
 public:
  // Creates every file that the script may write.
  SideFiles(Context& ctx, const Script& script, char delimiter);

  void WriteLine(const std::string& name, std::string_view line, bool terminated);
  // For these two, a file that cannot be opened is empty.
  void Copy(const std::string& name, Output& out);
  // With its delimiter, if it has one.
  std::optional<std::string> ReadLine(const std::string& name);
  void Rewind() { readers_.clear(); }
  // Returns what the shell command prints.
  std::string Evaluate(std::string_view command);

  void Flush();
  void Close();

 private:
  struct Target {
    std::unique_ptr<Output> owned;
    LineWriter writer;
  };

  Target Open(const std::string& name);

  Context& ctx_;
  const char delimiter_;
  std::map<std::string, Target> targets_;
  std::map<std::string, std::unique_ptr<Reader>> readers_;
};

// Whether the statement's text names a file that it writes.
bool WritesFile(const Statement& statement);

}  // namespace shunt::commands::sed
