#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shunt/caller.h"
#include "shunt/file_access.h"
#include "shunt/limits.h"
#include "shunt/results.h"

namespace [[gnu::visibility("default")]] shunt {

class Workspace;
namespace workspace {
class SessionCore;
class CancelState;
}  // namespace workspace

// Cancels the lines that it is given to, whether they run, wait or have yet to start. Copies share
// one state. Thread-safe.
class CancelToken {
 public:
  CancelToken();
  void Cancel() const;

 private:
  friend class Workspace;
  friend class workspace::SessionCore;
  std::shared_ptr<workspace::CancelState> state_;
};

enum class OutputStream { kStdout, kStderr };

// Each of these holds for one line alone.
struct RunOptions {
  std::string input;  // stdin.
  int input_fd = -1;  // In place of `input`: a descriptor of the host, read as the line asks.
  std::optional<std::string> cwd;
  std::map<std::string, std::string> env;
  std::vector<std::string> arguments;  // $0, $1 and so on.
  std::optional<std::chrono::duration<double>> timeout;
  std::optional<std::string> runtime;  // Stands in for every route.
  // Gets the output as it comes, one call at a time, from any thread. Returning false closes that
  // stream, as a reader that leaves a pipe does. Unless `output_may_hang`, it runs on the line's
  // own threads, and the line cannot end before it returns.
  std::function<bool(OutputStream, std::string_view)> on_output;
  std::optional<CancelToken> cancel;
  // Runs on a throwaway copy of the session and of every mount, and reports what would change.
  bool dry_run = false;
  bool isolated = false;       // Runs in a copy of the shell, as in ( ). Files and jobs still last.
  bool wait_for_jobs = false;  // Return only when the session's jobs have ended.
  // With this, a pending ask does not end the line. The call returns as if it did, and the line
  // waits where it is for this long. Running the same line resumes it, and any other drops it.
  std::optional<std::chrono::duration<double>> park_for;
  bool output_may_hang = false;  // Call `on_output` as other callbacks are: see caller.h.
  // Asked when the line's turn comes, and must return at once. False cancels the line.
  std::function<bool()> may_start;
};

struct SessionOptions {
  std::string agent_id;
  std::string profile;  // By default, the workspace's.
};

// What an agent may be told about its session. It names nothing that the profile hides.
struct SessionDescription {
  struct Mount {
    std::string path;
    bool writable = false;
  };
  struct Runtime {
    std::string name;
    std::vector<std::string> captures;  // Command names, "@external" or "*".
    std::string summary;                // What it offers, in a few words. It may be empty.
  };

  std::vector<Mount> mounts;      // Sorted.
  std::vector<Runtime> runtimes;  // Those that the mode lets an agent use, in order.
  // The patterns of the profile's rules that name no path. No list allows all.
  std::optional<std::vector<std::string>> allowed_commands;
  std::vector<std::string> asked_commands;
  std::vector<std::string> denied_commands;
  Limits limits;
  // The hosts of the network's rules, with their methods and paths.
  std::vector<std::string> allowed_hosts;
  std::vector<std::string> asked_hosts;
  std::vector<std::string> denied_hosts;
  std::map<std::string, std::vector<std::string>> secrets;  // The hosts of each.
};

// One shell. A copy refers to the same session, which closes with its last copy unless the
// workspace has a state file. Thread-safe: lines take turns, and the other calls do not wait for
// them, except Explain().
class Session {
 public:
  LineResult Run(std::string_view line, const RunOptions& options = {}) const;
  // Decides the line as Run() would, and runs none of it.
  Explanation Explain(std::string_view line, const RunOptions& options = {}) const;

  // The same two, but they return at once, and the line holds no thread while it waits for its
  // turn. `done` is called once, on a thread of shunt's. The session's next line waits for it, so
  // it must not wait for the session, nor throw.
  void Start(std::string line, RunOptions options, std::function<void(LineResult)> done) const;
  void StartExplaining(std::string line, RunOptions options,
                       std::function<void(Explanation)> done) const;
  // Cancels the line that is running, if any.
  void Cancel() const;
  // Cancels that line and kills the jobs. Later lines fail.
  void Close() const;
  // The same, but a state file keeps the session for the next start.
  void Suspend() const;

  SessionDescription Describe() const;
  const Limits& limits() const;
  FileAccess& files() const;
  const std::string& id() const;
  const std::string& agent_id() const;
  const std::string& profile() const;
  // As the last line left it.
  std::string cwd() const;

 private:
  friend class Hosting;
  friend class Workspace;
  explicit Session(std::shared_ptr<workspace::SessionCore> core) : core_(std::move(core)) {}

  std::shared_ptr<workspace::SessionCore> core_;
};

// Whether `text` stops in the middle of a command, so that a terminal should ask for more.
bool NeedsMoreInput(std::string_view text);

}  // namespace shunt
