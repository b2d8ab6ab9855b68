#include "shell/session_shell.h"

#include <algorithm>

#include "base/tasks/task.h"
#include "shell/errors.h"
#include "shell/image.h"
#include "shell/run/processes.h"
#include "shell/run/run.h"

namespace shunt::shell {
namespace {

// Gives the shell one line's streams and options, and takes them away however the line ends.
class LineScope {
 public:
  LineScope(Shell& shell, LineSetup& setup) : shell_(shell), had_aliases_(!shell.aliases->empty()) {
    shell.services = std::move(setup.services);
    for (int fd = 0; fd <= 2; ++fd) shell.fds.Set(fd, setup.fds.Set(fd, nullptr));
    shell.first_stdin = shell.fds.Get(0).get();
    if (setup.cwd) {
      cwd_.emplace(shell.cwd, *setup.cwd);
      whereabouts_.emplace(shell.whereabouts, Whereabouts());
    }
    FollowDirectory(shell);
    if (setup.cwd || !setup.env.empty()) variables_.emplace(shell, ScopeKind::kTemporary);
    if (setup.arguments.empty()) return;
    name_.emplace(shell.name, setup.arguments.front());
    positionals_.emplace(shell.positionals,
                         Positionals({setup.arguments.begin(), setup.arguments.end()}, 1));
    shell.call_stack.push_back({Frame::Kind::kScript, "main", shell.name});
    shell.options.input = 0;
  }

  ~LineScope() {
    variables_.reset();
    cwd_.reset();
    whereabouts_.reset();
    FollowDirectory(shell_);
    for (int fd = 0; fd <= 2; ++fd) shell_.fds.Set(fd, nullptr);
    shell_.call_stack.clear();
    shell_.command = nullptr;
    shell_.keep_redirections = false;
    // It is only left if a limit ended the line, and must not fire for the next one.
    if (shell_.traps.armed[kExitTrap]) SetTrap(shell_, kExitTrap, std::nullopt);
    shell_.flow = Flow::kNext;
    shell_.services = nullptr;
    shell_.options.input = 'c';
    // These two would make every later line end early, or do nothing.
    shell_.options.errexit = shell_.options.noexec = false;
    // `bash -c` expands no aliases unless asked, but a terminal does from the next line on.
    if (!had_aliases_ && !shell_.aliases->empty()) shell_.options.expand_aliases = true;
  }
  LineScope(const LineScope&) = delete;
  LineScope& operator=(const LineScope&) = delete;

 private:
  Shell& shell_;
  bool had_aliases_;
  std::optional<Override<std::string>> cwd_;
  std::optional<Override<Whereabouts>> whereabouts_;
  std::optional<Override<std::string>> name_;
  std::optional<Override<Positionals>> positionals_;
  std::optional<VariableScope> variables_;
};

// Memory that a line may not use, so that one such as `unset x` can run after it has filled the
// rest.
MemoryCharge ReserveForNextLine() {
  const Quota& quota = *Task::Current()->budget().quota();
  const size_t limit = quota.limits.memory;
  const size_t free = limit - std::min(quota.memory.load(), limit);
  return MemoryCharge(std::min({free / 2, limit / 32, size_t{1} << 20}));
}

bool SetLineVariables(Shell& shell, const LineSetup& setup) {
  if (setup.cwd && !SetTemporary(shell, "PWD", shell.cwd)) return false;
  return std::ranges::all_of(setup.env, [&](const Environment::Variable& variable) {
    return SetTemporary(shell, variable.first, variable.second);
  });
}

}  // namespace

struct SessionShell::State {
  Shell shell;
  std::shared_ptr<ProcessTable> processes = std::make_shared<ProcessTable>();
  SavedVariables saved;
};

SessionShell::SessionShell(std::span<const Environment::Variable> exported)
    : state_(std::make_unique<State>()) {
  Shell& shell = state_->shell;
  shell.pid = shell.subshell_pid = state_->processes->session_pid();
  shell.parent_pid = 1;
  shell.name = kSessionName;
  const Environment environment({exported.begin(), exported.end()});
  InitializeVariables(shell, environment);
}

SessionShell::~SessionShell() {
  state_->processes->KillJobs();
  state_->processes->WaitForJobs();
}

int SessionShell::Run(const syntax::Program& program, LineSetup setup) {
  const auto copy = setup.isolated ? std::make_unique<Shell>(state_->shell) : nullptr;
  Shell& shell = copy ? *copy : state_->shell;
  const MemoryCharge reserve = ReserveForNextLine();
  const LineScope line(shell, setup);
  // The caller's task is not ours to kill: `kill $$` ends this one.
  Task task(Task::Current());
  const TaskScope scope(task);
  ApplyDispositions(shell);
  state_->processes->Add(shell.pid, task);
  return CheckedChildStatus(RunToExit(shell, [&] {
    shell.variables.command_string.Set(program.source);
    if (SetLineVariables(shell, setup)) {
      RunProgram(shell, program);
    } else {
      shell.status = 1;
    }
  }));
}

void SessionShell::SetStatus(int status) { state_->shell.status = status; }

const std::shared_ptr<ProcessTable>& SessionShell::processes() const { return state_->processes; }

void SessionShell::WaitForJobs() { state_->processes->WaitForJobs(); }

void SessionShell::KillJobs() { state_->processes->KillJobs(); }

bool SessionShell::HasRunningJobs() const { return state_->processes->HasJobs(); }

bool SessionShell::HasDescriptors() const { return !state_->shell.fds.OpenNumbers().empty(); }

SavedShell SessionShell::Save(std::span<const Environment::Variable> configured) {
  return SaveShell(state_->shell, configured, state_->saved);
}

bool SessionShell::Load(const SavedShell& saved,
                        const std::function<bool(std::string_view)>& hides) {
  return LoadShell(state_->shell, saved, hides);
}

const std::string& SessionShell::cwd() const { return state_->shell.cwd; }

Environment SessionShell::Exported() const {
  const Environment all = MakeProcess(state_->shell, {}).env;
  if (all.given().empty() && all.SearchPath() == kDefaultSearchPath) return {};
  return Environment({all.given().begin(), all.given().end()}, std::string(all.SearchPath()));
}

syntax::Parsed<syntax::Program> SessionShell::Parse(std::string_view line) const {
  syntax::Parsed<syntax::Program> program = syntax::Parse(line, state_->shell.options.extglob);
  // An alias may stand for half of a construct.
  const syntax::AliasLookup aliases = AliasesOf(state_->shell);
  if (program || (!aliases && !line.contains("alias"))) return program;
  return syntax::ParseWithOwnAliases(line, state_->shell.options.extglob, aliases);
}

std::optional<std::string> SessionShell::Variable(std::string_view name) const {
  return PeekVariable(state_->shell, name);
}

const syntax::Function* SessionShell::FindFunction(std::string_view name) const {
  const NameMap<Function>& functions = *state_->shell.functions;
  const auto found = functions.find(name);
  return found == functions.end() ? nullptr : found->second.definition.get();
}

bool SessionShell::HasAlias(std::string_view name) const {
  return state_->shell.aliases->contains(name);
}

bool IsBuiltin(std::string_view name) {
  static const Shell kFresh;
  return FindBuiltin(kFresh, name) != nullptr;
}

std::string DescribeSyntaxError(const syntax::SyntaxError& error) {
  return FormatSyntaxError("bash: -c", error);
}

}  // namespace shunt::shell
