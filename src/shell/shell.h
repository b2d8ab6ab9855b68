// The state of one shell. The interpreter, the expansions and the builtins are functions over it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/descriptors.h"
#include "base/tasks/budget.h"
#include "shell/builtins/state.h"
#include "shell/copy_on_write.h"
#include "shell/line_services.h"
#include "shell/options.h"
#include "shell/traps.h"
#include "shell/variables.h"
#include "syntax/tree.h"
#include "vfs/directory_moves.h"
#include "vfs/files.h"

namespace shunt::shell {

class Job;

// What each level of nesting may hold without a charge. The depth limit bounds the sum, and small
// commands skip the shared counter.
inline constexpr size_t kNegligibleBytes = 1024;

MemoryCharge ChargeFor(std::span<const std::string> words);

// $1, $2 and so on. Copying and shifting take constant time.
class Positionals {
 public:
  Positionals() = default;
  // Without the first `skip` of `values`.
  explicit Positionals(std::vector<std::string> values, size_t skip = 0);

  std::span<const std::string> all() const {
    return data_ == nullptr ? std::span<const std::string>()
                            : std::span<const std::string>(data_->values).subspan(skip_);
  }
  size_t size() const { return all().size(); }
  // `count` is at most size().
  void Shift(size_t count) { skip_ += count; }

 private:
  struct Data {
    std::vector<std::string> values;
    MemoryCharge charge;
  };

  std::shared_ptr<const Data> data_;
  size_t skip_ = 0;
};

struct Function {
  std::shared_ptr<const syntax::Function> definition;
  std::string source;  // Its entry in BASH_SOURCE.
  bool exported = false;
  bool readonly = false;
  bool traced = false;  // declare -t: it inherits the DEBUG and RETURN traps.
  MemoryCharge charge;
};

// One entry of FUNCNAME, BASH_SOURCE and BASH_LINENO.
struct Frame {
  enum class Kind : uint8_t { kFunction, kSource, kScript };

  Kind kind = Kind::kFunction;
  std::string name;  // The function's, "source" or "main".
  std::string source;
  uint32_t call_line = 0;
  std::optional<Positionals> arguments;  // If BASH_ARGV shows them.
};

// What break, continue, return and exit ask for. They set it and return; each construct looks at it
// after every command.
enum class Flow : uint8_t { kNext, kBreak, kContinue, kReturn, kExit };

// A pipe of <( ) or >( ) that stays open until the command that names it ends.
struct ProcessSubstitution {
  int fd = 0;
  std::shared_ptr<Job> consumer;  // Set for >( ).
};

// What a shell needs to stay in its directory when that is renamed.
struct Whereabouts {
  struct Names {
    std::string real;   // Free of links.
    std::string stale;  // What `pwd` goes on saying after a rename.
  };

  uint64_t moves_seen = DirectoryMoves::kNotSeen;
  std::shared_ptr<const Names> names;  // Null while both are the shell's `cwd`.
};

// A job as the shell that started it knows it.
struct JobEntry {
  std::shared_ptr<Job> job;
  int number = 0;        // As in %1; 0 for a process substitution.
  int owner = 0;         // A subshell lists its parent's jobs, but cannot wait for them.
  bool listed = false;   // `jobs` shows it, and %1 names it.
  bool counted = false;  // The CHLD trap has run for it.
  bool reaped = false;   // `wait` has returned its status.
};

template <typename T>
using NameMap = std::map<std::string, T, std::less<>>;

// A copy is a subshell: it shares whatever is large until either side writes. One task uses a shell
// at a time.
struct Shell {
  // The session's files, from this shell's directory. Valid until `cwd` changes.
  Files files() const { return {services->commands.files, {cwd, umask, &fds, {}}}; }
  const std::string& shown_cwd() const {
    return whereabouts.names ? whereabouts.names->stale : cwd;
  }
  bool in_function() const { return function_depth > 0; }

  // ---- What scripts change.
  Variables variables;
  Positionals positionals;
  CopyOnWrite<NameMap<Function>> functions;
  CopyOnWrite<NameMap<std::string>> aliases;
  Options options;
  Traps traps;
  Descriptors fds;
  std::string cwd = "/";  // Absolute, and as `cd` reached it: it may pass through links.
  Whereabouts whereabouts;
  uint32_t umask = 022;
  BuiltinState builtins;
  CopyOnWrite<std::vector<JobEntry>> jobs;

  // ---- What the special parameters show.
  std::string name = "bash";         // $0
  int status = 0;                    // $?
  int pid = 0;                       // $$
  int parent_pid = 0;                // PPID
  int last_job_pid = 0;              // $!, or 0 while it is unset
  uint32_t line = 0;                 // LINENO
  uint32_t subshell_depth = 0;       // BASH_SUBSHELL
  std::string last_argument;         // $_
  std::vector<int> pipe_statuses;    // PIPESTATUS
  Positionals first_arguments;       // The end of BASH_ARGV.
  std::vector<Frame> call_stack;     // The innermost call is last.
  const syntax::Command* command{};  // BASH_COMMAND, by PrintCommand(); may be null.
  std::string command_text;          // Stands in for a null `command`, whose tree may be gone.

  // ---- The interpreter's own.
  LineServicesPtr services;  // Of the running line.
  Flow flow = Flow::kNext;
  uint32_t flow_levels = 0;  // The loops that a break or continue has yet to leave.
  uint32_t loop_depth = 0;
  uint32_t function_depth = 0;
  uint32_t trace_depth = 0;      // How often the first character of PS4 is repeated.
  bool errexit_ignored = false;  // Inside a condition, or to the left of && or ||.
  bool substituted = false;      // The current command has run a command substitution.
  int subshell_pid = 0;          // Given on first use, by ProcessId().
  int fatal_signal = 0;          // The signal that ended the shell, if one did.
  bool is_subshell = false;
  bool under_command = false;      // `command` shields the shell from a special builtin's failure.
  bool keep_redirections = false;  // `exec` asks for that.
  const syntax::Command* final_command{};  // The subshell ends with it, and need not clean up.
  const Stream* first_stdin = nullptr;     // A job only inherits a stdin other than this one.
  std::vector<ProcessSubstitution> process_substitutions;
};

// Catches up with the renames that concern the working directory.
void FollowDirectory(Shell& shell);

// BASHPID.
int ProcessId(Shell& shell);

}  // namespace shunt::shell
