#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/tasks/wait.h"
#include "runtime/remote/options.h"
#include "runtime/remote/transport.h"
#include "toolkit/context.h"

namespace shunt::runtime::remote {

class Link;
class Turn;

// A container or machine, as reached through the helper. Thread-safe.
class FarSide {
 public:
  // `name` is what messages call it, such as "container 'my-box'".
  FarSide(std::string name, Options options, Dialer dial)
      : name_(std::move(name)), options_(std::move(options)), dial_(std::move(dial)) {}

  // The link, made anew if it has dropped, or why the helper cannot run there. Throws Unreachable.
  Expected<std::shared_ptr<Link>> Connect();

  // Runs `argv` once, as Runtime::Run() does. A policy's program gets no synced files.
  int Run(const std::shared_ptr<Link>& link, Context& ctx, const std::vector<std::string>& argv,
          bool for_policy);

  [[noreturn]] void FailOnDirectory(std::string_view cwd) const;
  [[noreturn]] void FailOnProgram(int error) const;

  const std::string& name() const { return name_; }
  bool syncs() const { return !options_.synced_folders.empty(); }

 private:
  struct Exit {
    int status;
    bool was_killed;
  };

  std::shared_ptr<Turn> JoinTurn(const std::shared_ptr<Link>& link);
  Exit Execute(const std::shared_ptr<Link>& link, Context& ctx,
               const std::vector<std::string>& argv) const;

  const std::string name_;
  const Options options_;
  const Dialer dial_;

  TaskMutex connecting_;
  std::shared_ptr<Link> link_;
  std::string refusal_;
  Deadline next_attempt_;  // After a refusal.

  std::mutex mutex_;
  std::map<std::pair<const Link*, const Quota*>, std::weak_ptr<Turn>> turns_;  // By session.
};

// The words that run a whole line in bash if the far side has it, else in /bin/sh.
std::vector<std::string> ShellWords(std::string_view line);

}  // namespace shunt::runtime::remote
