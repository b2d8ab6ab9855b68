#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/docker/container.h"

// The Engine API cannot kill a process, tell a failed start from output, or say how much of stdin
// was read. So each command runs under a few lines of sh, which report on stderr.

namespace shunt::runtime::docker {

// What the supervisor has said so far.
struct Report {
  enum class Refusal { kNone, kNoDirectory, kNoProgram };

  Refusal refusal = Refusal::kNone;
  std::optional<int> pid;             // It starts the command once it is sent a newline.
  std::optional<int> status;          // It now reads stdin to its end.
  std::optional<std::size_t> unread;  // Bytes of stdin that the command left.
};

class Supervisor {
 public:
  Supervisor();

  Exec Start(const Container& container, std::string_view cwd, std::span<const std::string> argv,
             std::vector<std::string> variables) const;

  // Takes the supervisor's records out of the next bytes of stderr, and returns the rest.
  std::string Filter(std::string_view bytes);
  const Report& report() const { return report_; }

  // Kills the command and all that it started. It works in a task that is being stopped.
  void KillTree(const Container& container) const noexcept;

 private:
  void Note(std::string_view record);

  std::string token_;
  std::string marker_;
  std::string held_;  // What may be the start of a record.
  Report report_;
};

}  // namespace shunt::runtime::docker
