#include "workspace/line_dispatcher.h"

#include <algorithm>

#include "base/memory_stream.h"
#include "base/path.h"
#include "base/text.h"
#include "commands/table.h"
#include "policy/catalog.h"
#include "vfs/surroundings.h"
#include "workspace/candidates.h"
#include "workspace/child_admission.h"
#include "workspace/program_lookup.h"
#include "workspace/turns.h"

namespace shunt::workspace {
namespace {

using Why = policy::Seat::Why;

constexpr int kNotFoundStatus = 127;

int Complain(const Process& process, std::string_view message, int status) {
  try {
    process.fds[2].Write(message);
  } catch (const StreamError&) {
    // There is nowhere left to report this, and the status tells.
  }
  return status;
}

// Runs `body` as a process of its own: a signal to it ends it alone.
template <typename Body>
int RunInTask(const Process& process, Launcher& launcher, Body body) {
  Task task(Task::Current());
  const TaskScope scope(task);
  try {
    const DepthGuard depth;
    Context ctx(process, launcher);
    return body(ctx);
  } catch (const Killed& killed) {
    return killed.status();
  }
}

template <typename Body>
int RunOnRuntime(const Process& process, Launcher& launcher, const policy::RuntimeEntry& entry,
                 const Body& body) {
  StartWaitingTasks();
  return RunInTask(process, launcher, [&](Context& ctx) {
    try {
      const auto call = [](Context& inner, const void* state) {
        return (*static_cast<const Body*>(state))(inner);
      };
      return RunReporting(ctx, 1, call, &body);
    } catch (const runtime::Unreachable& failure) {
      ctx.WriteError(fmt::format("shunt: runtime {}: {}\n", entry.name, TrimSpace(failure.cause)));
      return kShuntFailedStatus;
    }
  });
}

policy::Admission::Setup WithWitness(policy::Admission::Setup setup, policy::Witness* witness) {
  setup.witness = witness;
  return setup;
}

// The process with its program put back, if admission has read that from a descriptor to show it.
std::optional<Process> WithProgramPutBack(const Process& process,
                                          const policy::CommandRunPtr& run) {
  if (run == nullptr || run->texts.back().fd < 0) return std::nullopt;
  Process copy = process;
  copy.fds.Set(run->texts.back().fd, MakeTextSource(run->texts.back().bytes));
  return copy;
}

}  // namespace

LineDispatcher::LineDispatcher(const WorkspaceCore& core, const policy::Admission::Setup& setup,
                               LineHistory& history, std::string_view line)
    : core_(core),
      history_(history),
      recorder_(core.audit
                    ? std::make_unique<Recorder>(core, setup.identity, setup.clearance.profile,
                                                 line, setup.is_dry_run)
                    : nullptr),
      admission_(WithWitness(setup, recorder_.get())),
      placement_(core.router.entries()) {
  judges_commands_ = setup.clearance.judges_commands() || core.captures_builtins;
  judges_variables_ = !setup.clearance.pre_session.empty();
}

bool LineDispatcher::IsKnown(std::string_view name) const {
  return policy::FindProgram(name) != nullptr || placement_.IsCapturedByName(name);
}

Files LineDispatcher::FilesOf(const Process& process) {
  return {file_system(), {process.cwd, process.umask, &process.fds}};
}

Result<int> LineDispatcher::Run(const Process& process) {
  Result<int> status = Start(process, true);
  if (recorder_ != nullptr) recorder_->ReportJobs();
  return status;
}

void LineDispatcher::EndJob() {
  if (recorder_ != nullptr) recorder_->ReportJobs();
}

Result<int> LineDispatcher::Start(const Process& process, bool needs_listing) {
  CheckStack();
  const std::string& typed = process.argv.front();
  if (typed.empty()) return Fail(ENOENT);
  if (typed.contains('/')) {
    const std::string path = NormalizePath(process.cwd, typed);
    const std::string_view name = policy::ProgramName(path);
    if (name != path && IsKnown(name)) return StartProgram(process, name, needs_listing);
    return StartFile(process, typed);
  }
  const bool is_known = IsKnown(typed);
  // The system's programs are for a runtime to find.
  const Result<std::string> path = FindInPath(typed, is_known, process.env.SearchPath(),
                                              FilesOf(process).Within(NoSurroundings()));
  if (!path && is_known) return Fail(ENOENT);
  return !path || path->empty() ? StartProgram(process, typed, needs_listing)
                                : StartFile(process, *path);
}

Result<int> LineDispatcher::StartProgram(const Process& process, std::string_view name,
                                         bool needs_listing) {
  const Command* program = policy::FindProgram(name);
  const policy::Seat seat = placement_.Place(name, program != nullptr);
  // The programs that are also builtins need no listing under either guise.
  needs_listing = needs_listing && rules().judges_commands() && !shell::IsBuiltin(name);
  if (seat.why == Why::kUnknown || (needs_listing && !rules().ListsName(policy::ProgramName(name))))
    return Fail(ENOENT);
  if (seat.entry != nullptr && !IsKnown(name) && !placement_.DependsOnFit(seat, name)) {
    const auto found =
        seat.entry->runtime->Locate(name, process.env.SearchPath(), FilesOf(process));
    if (found && found->empty()) return Fail(ENOENT);
  }
  if (seat.why == Why::kNoneWilling) {
    const Refusal refusal = NoRuntimeRefusal();
    admission_.Note(refusal);
    return Complain(process, fmt::format("{}: {}\n", name, refusal.reason), policy::kRefusedStatus);
  }
  if (seat.entry->needs_exec_mode() && core_.mode != Mode::kExec) {
    const Refusal refusal = ModeRefusal(core_.mode);
    admission_.Note(refusal);
    return Complain(process, policy::DescribeRefusal(name, refusal), policy::kRefusedStatus);
  }
  if (!seat.leaves_workspace() && program == nullptr) return Fail(ENOENT);
  if (placement_.DependsOnFit(seat, name))
    return StartWhereItFits(process, name, seat, needs_listing);
  return StartSeated(process, name, seat, program, needs_listing);
}

int LineDispatcher::StartWhereItFits(const Process& process, std::string_view name,
                                     const policy::Seat& first, bool needs_listing) {
  StartWaitingTasks();
  return RunInTask(process, *this, [&](Context& /*ctx*/) {
    Task::Current()->StandInForChild();
    StartingCommand command(process, admission_);
    std::vector<std::string> reasons;
    const policy::Seat seat = placement_.PlaceByFit(first, name, command, reasons);
    return StartSeated(command.TakeProcess(), name, seat, nullptr, needs_listing);
  });
}

int LineDispatcher::StartSeated(const Process& process, std::string_view name,
                                const policy::Seat& seat, const Command* program,
                                bool needs_listing) {
  if (seat.leaves_workspace() && admission_.is_dry_run() && !seat.entry->runtime->is_confined()) {
    const Refusal refusal = DryRunRefusal(*seat.entry);
    admission_.Note(refusal);
    return Complain(process, policy::DescribeRefusal(name, refusal), policy::kRefusedStatus);
  }
  policy::CommandRunPtr run;
  if (const std::optional<int> status = Admit(process, seat.entry, needs_listing, &run))
    return *status;
  if (recorder_ != nullptr) {
    const bool is_public =
        IsKnown(name) ||
        (core_.surroundings != nullptr && !name.contains('/') &&
         admission_.ScriptFiles("/usr/bin").Stat(name).value_or(FileInfo()).is_system);
    recorder_->OnCommand(process, seat.entry->name, is_public);
  }
  const std::optional<Process> restored = WithProgramPutBack(process, run);
  const Process& ready = restored ? *restored : process;
  if (seat.leaves_workspace()) return StartOnRuntime(ready, name, *seat.entry);
  return RunInTask(ready, *this, [program](Context& ctx) { return program->Run(ctx); });
}

Result<int> LineDispatcher::StartFile(const Process& process, const std::string& path) {
  const std::string& typed = process.argv.front();
  Result<std::vector<std::string>> words =
      ReadInterpreter(path, {file_system(), process.AsCaller()});
  if (!words) {
    // A runtime may have files of its own, and can run a binary.
    const IoError& error = words.error();
    const bool is_foreign = error.code == ENOEXEC || (error.code == ENOENT && error.detail.empty());
    if (is_foreign && placement_.Place(typed, false).why != Why::kUnknown)
      return StartProgram(process, typed, true);
    return std::unexpected(error);
  }
  policy::CommandRunPtr run;
  if (const std::optional<int> status = Admit(process, nullptr, false, &run, path)) return *status;

  const DepthGuard depth;
  Process interpreter = WithProgramPutBack(process, run).value_or(process);
  interpreter.argv = *std::move(words);
  interpreter.argv.push_back(path);
  interpreter.argv.insert(interpreter.argv.end(), process.argv.begin() + 1, process.argv.end());
  // Either the script or its interpreter must be listed. A #! line does not depend on PATH.
  policy::CommandWords script(process.argv);
  const bool needs_listing = rules().CheckListing(script) != policy::Rules::Listing::kAllowed;
  const std::string name(policy::ProgramName(interpreter.argv.front()));
  // Only a runtime that shows the system's files can tell /usr/bin/python3 from any python3.
  const policy::Seat seat = placement_.Place(name, policy::FindProgram(name) != nullptr);
  if (IsKnown(name) && (!seat.leaves_workspace() || seat.entry->runtime->surroundings() == nullptr))
    interpreter.argv.front() = name;
  const Result<int> status = IsKnown(name) ? StartProgram(interpreter, name, needs_listing)
                                           : Start(interpreter, needs_listing);
  if (status) return status;
  return Fail(status.error().code,
              fmt::format("cannot execute: required file not found ({})", name));
}

int LineDispatcher::StartOnRuntime(const Process& process, std::string_view name,
                                   const policy::RuntimeEntry& entry) {
  NoteRuntime(name, entry);
  const std::vector<std::string> alternatives = placement_.Alternatives(name, entry);
  return RunOnRuntime(process, *this, entry, [&](Context& ctx) {
    ChildAdmission children(admission_, entry.name);
    return entry.runtime->Run(ctx, {.alternatives = alternatives,
                                    .agent_id = admission_.identity().agent_id,
                                    .children = &children});
  });
}

std::optional<int> LineDispatcher::Admit(const Process& process, const policy::RuntimeEntry* entry,
                                         bool needs_listing, policy::CommandRunPtr* run,
                                         std::string_view script) {
  const bool leaves = entry != nullptr && entry->runtime != nullptr;
  const std::optional<Refusal> refusal =
      admission_.AdmitCommand({.words = process.argv,
                               .cwd = process.cwd,
                               .runtime = leaves ? entry->name : policy::kWorkspace,
                               .needs_listing = needs_listing,
                               .has_own_files = leaves && entry->runtime->has_own_files(),
                               .process = &process,
                               .script = script,
                               .run = run});
  if (!refusal) return std::nullopt;
  return Complain(process,
                  policy::DescribeRefusal(policy::ProgramName(process.argv.front()), *refusal),
                  policy::kRefusedStatus);
}

std::optional<int> LineDispatcher::AdmitBuiltin(const Process& process) {
  const std::string& name = process.argv.front();
  if (core_.captures_builtins && shell::IsBuiltin(name) && placement_.IsCapturedByName(name) &&
      placement_.Place(name, true).why != Why::kInProcess) {
    return StartProgram(process, name, false).value_or(kNotFoundStatus);
  }
  return Admit(process, nullptr, false, nullptr);
}

std::optional<std::string> LineDispatcher::AdmitVariable(std::string_view name,
                                                         std::optional<std::string_view> value) {
  const std::optional<Refusal> refusal = admission_.AdmitVariable(name, value);
  return refusal ? std::optional(refusal->reason) : std::nullopt;
}

int LineDispatcher::HandOver(const policy::RuntimeEntry& taker, const AnalyzedLine& line,
                             Process shell) {
  for (std::size_t i = 0; i < line.facts.size(); ++i) {
    const RouteCommand& command = line.ctx.commands[i];
    if (const std::optional<Refusal> refusal = admission_.AdmitPaths(command, line.facts[i].cwd)) {
      return Complain(shell, policy::DescribeRefusal(command.command, *refusal),
                      policy::kRefusedStatus);
    }
    if (command.words.empty()) continue;
    const bool needs_listing =
        !line.facts[i].is_function_or_alias && !shell::IsBuiltin(command.command);
    if (needs_listing && !rules().ListsName(command.command)) {
      return Complain(shell, fmt::format("bash: {}: command not found\n", command.command),
                      kNotFoundStatus);
    }
    const Process typed{.fds = {MakeTextSource(line.facts[i].input.value_or("")), nullptr, nullptr},
                        .env = shell.env};
    const std::optional<Refusal> refusal = admission_.AdmitCommand({.words = command.words,
                                                                    .cwd = line.facts[i].cwd,
                                                                    .runtime = taker.name,
                                                                    .needs_listing = needs_listing,
                                                                    .process = &typed});
    if (refusal)
      return Complain(shell, policy::DescribeRefusal(command.command, *refusal),
                      policy::kRefusedStatus);
  }
  ChildAdmission children(admission_, taker.name);
  for (const RouteCommand& command : line.ctx.commands) {
    if (!command.command.empty()) NoteRuntime(command.command, taker);
    children.AddAdmitted(command.words);
  }
  shell.argv = {"sh", "-c", line.ctx.line};
  const runtime::Call call{.agent_id = admission_.identity().agent_id, .children = &children};
  return RunOnRuntime(shell, *this, taker, [&](Context& ctx) {
    return taker.runtime->RunLine(ctx, line.ctx.line, call);
  });
}

void LineDispatcher::NoteRuntime(std::string_view command, const policy::RuntimeEntry& entry) {
  const std::lock_guard lock(mutex_);
  runtimes_.insert_or_assign(std::string(command), entry.name);
}

std::map<std::string, std::string> LineDispatcher::TakeRuntimes() {
  const std::lock_guard lock(mutex_);
  return std::exchange(runtimes_, {});
}

std::vector<std::string> LineDispatcher::Locate(std::string_view name, std::string_view search_path,
                                                const Files& files) {
  const bool is_listed = rules().ListsName(name);
  const policy::Seat seat = placement_.Place(name, policy::FindProgram(name) != nullptr);
  if (is_listed && seat.leaves_workspace() && core_.mode == Mode::kExec) {
    auto found = seat.entry->runtime->Locate(name, search_path, files);
    if (found && (!found->empty() || !placement_.DependsOnFit(seat, name)))
      return *std::move(found);
  }
  return SearchPath(name, is_listed && IsKnown(name), search_path, files.Within(NoSurroundings()));
}

const Command* LineDispatcher::FindSpec(std::string_view name) {
  return rules().ListsName(name) ? policy::FindSpec(name) : nullptr;
}

std::vector<std::string> LineDispatcher::CommandNames() {
  std::vector<std::string> names{"bash", "sh"};
  for (const std::string_view name : commands::Names()) names.emplace_back(name);
  for (const policy::RuntimeEntry& entry : core_.router.entries()) {
    names.insert(names.end(), entry.captures.begin(), entry.captures.end());
  }
  std::erase_if(names, [this](const std::string& name) { return !rules().ListsName(name); });
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

}  // namespace shunt::workspace
