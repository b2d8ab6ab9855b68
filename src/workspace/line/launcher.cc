#include "workspace/line/launcher.h"

#include "base/io/memory_stream.h"
#include "base/scope_exit.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "policy/catalog.h"
#include "shell/run/processes.h"
#include "vfs/burst.h"
#include "vfs/disk/recent_directories.h"
#include "vfs/surroundings.h"
#include "workspace/line/child_admission.h"
#include "workspace/line/program_lookup.h"
#include "workspace/line/running_line.h"

namespace shunt::workspace {
namespace {

using policy::CommandDecision;
using policy::CommandRequest;
using policy::Purpose;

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
int RunInTask(const Process& process, const RunningLine& line, Burst* burst, Body body) {
  Task task(Task::Current());
  const TaskScope scope(task);
  line.processes().AddCommand(task, process);
  const ScopeExit unlist([&] { line.processes().Remove(task); });
  try {
    const DepthGuard depth;
    Context ctx(process, line.command_services(), burst);
    return body(ctx);
  } catch (const Killed& killed) {
    return killed.status();
  }
}

}  // namespace

Expected<int> LineLauncher::RunHashed(const Process& process, std::string& file) {
  Expected<int> status = Start(process, /*needs_listing=*/true, file);
  if (line_.recorder != nullptr) line_.recorder->ReportJobs();
  return status;
}

Expected<int> LineLauncher::Start(const Process& process, bool needs_listing, std::string& file) {
  CheckStack();
  const std::string& typed = process.argv.front();
  if (typed.empty()) return Fail(ENOENT);
  if (const std::string& given = typed.contains('/') ? typed : file; !given.empty()) {
    const std::string path = NormalizePath(process.cwd, given);
    const std::string_view name = policy::ProgramName(path);
    if (name != path && line_.decider.IsKnown(name))
      return StartProgram(process, name, needs_listing);
    // Where a system program lies is for its runtime to say.
    if (name != path && &given == &file) return StartProgram(process, typed, needs_listing);
    return StartScript(process, given);
  }
  const bool is_known = line_.decider.IsKnown(typed);
  // The system's programs are for a runtime to find.
  const Files files(line_.admission.files(), {process.cwd, process.umask, &process.fds});
  const Expected<std::string> path =
      FindInPath(typed, is_known, process.env.SearchPath(), files.Within(NoSurroundings()));
  if (!path && is_known) return Fail(ENOENT);
  return !path || path->empty() ? StartProgram(process, typed, needs_listing)
                                : StartScript(process, file = *path);
}

Expected<int> LineLauncher::StartProgram(const Process& process, std::string_view name,
                                         bool needs_listing) {
  // The programs that are also builtins need no listing under either guise.
  needs_listing =
      needs_listing && line_.admission.profile().rules.judges_commands() && !shell::IsBuiltin(name);
  const CommandDecision decision = line_.decider.DecideCommand({.words = process.argv,
                                                                .cwd = process.cwd,
                                                                .name = name,
                                                                .needs_listing = needs_listing,
                                                                .process = &process},
                                                               Purpose::kRun);
  if (decision.is_missing) return Fail(ENOENT);
  if (decision.refusal) return Refuse(process, policy::ProgramName(process.argv.front()), decision);

  const Process& ready = decision.process ? *decision.process : process;
  const policy::RuntimeEntry& entry = *decision.destination.entry;
  if (line_.recorder != nullptr) Record(ready, name, entry);
  if (!decision.destination.leaves_workspace()) {
    const bool is_shell = decision.program == &shell::BashSpec();
    Burst burst;
    return RunInTask(ready, line_, is_shell ? nullptr : &burst, [&](Context& ctx) {
      return is_shell ? shell::RunBash(ctx, line_.services()) : decision.program->Run(ctx);
    });
  }
  if (ready.alias && entry.runtime->surroundings() == nullptr) {
    return Complain(ready,
                    fmt::format("shunt: runtime {}: a program cannot be given another name there\n",
                                entry.name),
                    kShuntFailedStatus);
  }
  NoteRuntime(name, entry);
  const std::vector<std::string> alternatives = line_.decider.placement().Alternatives(name, entry);
  ChildAdmission children(line_.decider, entry);
  return RunOnRuntime(ready, entry, {.alternatives = alternatives, .children = &children}, nullptr,
                      decision.lacking_option ? decision.program : nullptr);
}

Expected<int> LineLauncher::StartScript(const Process& process, const std::string& path) {
  const policy::Placement& placement = line_.decider.placement();
  const std::string& typed = process.argv.front();
  Expected<std::vector<std::string>> words =
      ReadInterpreter(path, {line_.admission.files(), process.AsCaller()});
  if (!words) {
    // A runtime may have files of its own, and can run a binary.
    const Error& error = words.error();
    const bool is_foreign =
        error.code == ENOEXEC || (error.code == ENOENT && error.message.empty());
    if (is_foreign && placement.Place(typed, false).why != policy::Destination::Why::kUnknown)
      return StartProgram(process, typed, true);
    return std::unexpected(error);
  }
  const CommandDecision decision =
      line_.decider.DecideCommand({.kind = CommandRequest::Kind::kInShell,
                                   .words = process.argv,
                                   .cwd = process.cwd,
                                   .process = &process,
                                   .script = path},
                                  Purpose::kRun);
  if (decision.refusal) return Refuse(process, policy::ProgramName(typed), decision);

  const DepthGuard depth;
  Process interpreter = decision.process.value_or(process);
  interpreter.argv = *std::move(words);
  interpreter.alias.reset();
  interpreter.script = path;
  if (interpreter.env.Get("_") == "/usr/bin/" + typed)
    interpreter.env = interpreter.env.ForProgram(path);
  interpreter.argv.push_back(path);
  interpreter.argv.insert(interpreter.argv.end(), process.argv.begin() + 1, process.argv.end());
  // Either the script or its interpreter must be listed. A #! line does not depend on PATH.
  policy::CommandWords script(process.argv);
  const bool needs_listing =
      line_.admission.profile().rules.CheckListing(script) != policy::Rules::Listing::kAllowed;
  const std::string name(policy::ProgramName(interpreter.argv.front()));
  const bool is_known = line_.decider.IsKnown(name);
  // Only a runtime that shows the system's files can tell /usr/bin/python3 from any python3.
  const policy::Destination place = placement.Place(name, policy::FindProgram(name) != nullptr);
  if (is_known && (!place.leaves_workspace() || place.entry->runtime->surroundings() == nullptr))
    interpreter.argv.front() = name;
  std::string file;
  const Expected<int> status = is_known ? StartProgram(interpreter, name, needs_listing)
                                        : Start(interpreter, needs_listing, file);
  if (status) return status;
  return Fail(status.error().code,
              fmt::format("cannot execute: required file not found ({})", name));
}

std::optional<int> LineLauncher::InterceptBuiltin(const Process& process) {
  const std::string& name = process.argv.front();
  if (line_.core.captures_builtins && line_.decider.IsCaptured(name))
    return StartProgram(process, name, false).value_or(kNotFoundStatus);
  const CommandDecision decision =
      line_.decider.DecideCommand({.kind = CommandRequest::Kind::kInShell,
                                   .words = process.argv,
                                   .cwd = process.cwd,
                                   .process = &process},
                                  Purpose::kRun);
  return decision.refusal ? std::optional(Refuse(process, name, decision)) : std::nullopt;
}

int LineLauncher::RunWholeLine(const policy::RuntimeEntry& entry, const policy::AnalyzedLine& line,
                               Process shell) {
  for (std::size_t i = 0; i < line.facts.size(); ++i) {
    const RouteCommand& command = line.ctx.commands[i];
    const policy::CommandFacts& facts = line.facts[i];
    const Process typed{.fds = {MakeTextSource(facts.input.value_or("")), nullptr, nullptr},
                        .env = shell.env};
    const CommandDecision decision = line_.decider.DecideCommand(
        {.kind = CommandRequest::Kind::kPartOfLine,
         .words = command.words,
         .cwd = facts.cwd,
         .name = command.command,
         .runtime = &entry,
         .needs_listing = !command.words.empty() && !facts.is_function_or_alias &&
                          !shell::IsBuiltin(command.command),
         .process = &typed,
         .line = &line,
         .index = i},
        Purpose::kRun);
    if (decision.is_missing) {
      return Complain(shell, fmt::format("bash: {}: command not found\n", command.command),
                      kNotFoundStatus);
    }
    if (decision.refusal) return Refuse(shell, command.command, decision);
  }
  ChildAdmission children(line_.decider, entry);
  for (const RouteCommand& command : line.ctx.commands) {
    if (!command.command.empty()) NoteRuntime(command.command, entry);
    children.AddAdmitted(command.words);
  }
  shell.argv = {"sh", "-c", line.ctx.line};
  return RunOnRuntime(shell, entry, {.children = &children}, &line.ctx.line);
}

int LineLauncher::Refuse(const Process& process, std::string_view command,
                         const CommandDecision& decision) {
  line_.admission.Conclude(command, decision.refusal);
  return Complain(process, decision.DescribeRefusal(command), policy::kRefusedStatus);
}

void LineLauncher::Record(const Process& process, std::string_view name,
                          const policy::RuntimeEntry& entry) {
  const bool is_public =
      line_.decider.IsKnown(name) ||
      (line_.core.surroundings != nullptr && !name.contains('/') &&
       line_.admission.ScriptFiles("/usr/bin").Stat(name).value_or(FileInfo()).is_system);
  line_.recorder->OnCommand(process, entry.name, is_public);
}

int LineLauncher::RunOnRuntime(const Process& process, const policy::RuntimeEntry& entry,
                               runtime::Call call, const std::string* whole_line,
                               const Command* tool) {
  call.session_id = line_.admission.identity().session_id;
  call.agent_id = line_.admission.identity().agent_id;
  const auto serve = [&](Context& ctx) {
    return whole_line != nullptr ? entry.runtime->RunLine(ctx, *whole_line, call)
                                 : entry.runtime->Run(ctx, call);
  };
  StartWaitingTasks();
  // It may change the host's folders unseen.
  const ScopeExit end_leases([] { PathLease::NoteChange(); });
  return RunInTask(process, line_, nullptr, [&](Context& ctx) {
    try {
      const auto call_serve = [](Context& inner, const void* state) {
        return (*static_cast<decltype(&serve)>(state))(inner);
      };
      return RunReporting(ctx, 1, call_serve, &serve);
    } catch (const Unreachable& failure) {
      if (tool != nullptr) return tool->Run(ctx);
      ctx.WriteError(fmt::format("shunt: runtime {}: {}\n", entry.name, TrimSpace(failure.cause)));
      return kShuntFailedStatus;
    }
  });
}

void LineLauncher::NoteRuntime(std::string_view command, const policy::RuntimeEntry& entry) {
  runtimes_.With(
      [&](auto& runtimes) { runtimes.insert_or_assign(std::string(command), entry.name); });
}

}  // namespace shunt::workspace
