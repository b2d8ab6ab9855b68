#pragma once

// What a command would run or read beyond its words: scripts and here-documents. An approval is
// bound to them.

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/tasks/budget.h"
#include "toolkit/process.h"
#include "vfs/files.h"

namespace shunt::policy {

inline constexpr std::string_view kInputPath = "/dev/stdin";

struct CommandText {
  bool operator==(const CommandText&) const = default;

  std::string path;
  std::string bytes;
  std::string status;  // Stands for the bytes of a file that is too large to hold.
  int fd = -1;         // Set if it comes from a descriptor.
};
using CommandTexts = std::vector<CommandText>;

// The words that may name a script which this command, or one that it wraps, runs.
std::vector<std::string> ScriptOperands(std::span<const std::string> words);
// Those, and the other files that its interpreter may take for its script.
std::vector<std::string> PossibleScripts(std::span<const std::string> words,
                                         const Environment& env);
// The descriptor that an interpreter reads its program from, if it does.
std::optional<int> ProgramDescriptor(std::span<const std::string> words);

// Those of `operands` that are files of the workspace.
CommandTexts ReadScripts(std::span<const std::string> operands, const Files& files);
// A here-document on stdin, which stays there to be read.
std::optional<CommandText> PeekInput(std::span<const std::string> words, const Descriptors& fds);
// Reads an interpreter's program to its end.
CommandText TakeProgram(int fd, const Descriptors& fds);

// A command that is running, with the texts that it started with.
struct CommandRun {
  std::vector<std::string> words;
  CommandTexts texts;
  bool is_approved = false;
  MemoryCharge charge;
};
using CommandRunPtr = std::shared_ptr<const CommandRun>;

// The runs of one line, each for as long as its owner holds it. Thread-safe.
class RunningCommands {
 public:
  void Add(const CommandRunPtr& run);
  // For `source`, which has no end to wait for: it lasts until the shell has read the script.
  void AddForShell(CommandRunPtr run);
  CommandTexts TextsOf(const Caller& caller) const;
  // The approved bytes, if `caller` is about to read its own script. So a job cannot swap the file
  // between the approval and the start.
  StreamPtr OpenApproved(const Caller& caller, std::string_view path);

 private:
  CommandRunPtr Find(const Caller& caller) const;

  mutable std::mutex mutex_;
  std::vector<std::weak_ptr<const CommandRun>> runs_;
  CommandRunPtr sourced_;
};

}  // namespace shunt::policy
