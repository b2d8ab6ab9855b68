#include "runtime/docker/plain_exec.h"

#include "base/processes/unreachable.h"
#include "base/scope_exit.h"
#include "base/tasks/wait.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "runtime/docker/supervisor.h"
#include "runtime/remote/stdin_pump.h"

namespace shunt::runtime::docker {
namespace {

constexpr int kCannotRunStatus = 126;
constexpr int kKilledStatus = 137;

// The API is JSON, and the engine would replace stray bytes without a word.
void RequireUtf8(std::string_view text, std::string_view what) {
  if (IsValidUtf8(text)) return;
  throw CommandError{fmt::format("{} is not UTF-8, which Docker cannot pass on", what),
                     kCannotRunStatus};
}

std::vector<std::string> ExportedVariables(const Environment& env) {
  std::vector<std::string> variables;
  for (const auto& [name, value] : env.given()) {
    variables.push_back(fmt::format("{}={}", name, value));
    RequireUtf8(variables.back(), fmt::format("the variable {}", name));
  }
  return variables;
}

// Reads until the supervisor is ready or gone. Returns what was printed, which can only be a
// complaint of the engine's or the shell's.
std::string AwaitSupervisor(Exec& exec, Supervisor& supervisor) {
  constexpr std::size_t kLongestComplaint = 4 << 10;
  std::string complaint;
  while (!supervisor.report().pid && complaint.size() < kLongestComplaint) {
    const std::optional<Exec::Piece> piece = exec.NextOutput();
    if (!piece) break;
    complaint += piece->is_stderr ? supervisor.Filter(piece->bytes) : std::string(piece->bytes);
  }
  return complaint;
}

[[noreturn]] void FailToStart(const Container& container, std::string_view complaint) {
  container.RequireRunning();
  throw Unreachable{fmt::format("cannot start /bin/sh in container '{}': {}", container.name(),
                                TrimSpace(complaint))};
}

// Carries the three streams until the command's output ends.
void Relay(Context& ctx, Exec& exec, Supervisor& supervisor) {
  ctx.in.Release();
  exec.input().SendSome("\n");
  Socket& input = exec.input();
  remote::StdinPump pump(ctx.process.fds.Get(0),
                         {[&](std::string_view bytes) { return input.SendSome(bytes); },
                          [&] { input.FinishSending(); }});
  while (const std::optional<Exec::Piece> piece = exec.NextOutput()) {
    if (!piece->is_stderr) {
      ctx.out.Write(piece->bytes);
      ctx.out.Flush();
    } else if (const std::string text = supervisor.Filter(piece->bytes); !text.empty()) {
      ctx.WriteError(text);
    }
    if (!supervisor.report().status) continue;
    pump.Stop();
    input.FinishSending();
  }
  pump.Stop();
  pump.GiveBack(supervisor.report().unread.value_or(0));
}

}  // namespace

void RequireWorking(const Container& container) {
  Supervisor supervisor;
  Exec exec = supervisor.Start(container, "/", std::vector<std::string>{"/bin/sh"}, {});
  const std::string complaint = AwaitSupervisor(exec, supervisor);
  if (!supervisor.report().pid) FailToStart(container, complaint);
}

void RequireSurvived(const Container& container) {
  try {
    RequireWorking(container);
  } catch (const Unreachable&) {
    for (const Deadline until = After(std::chrono::seconds(2)); Clock::now() < until;) {
      container.RequireRunning();
      SleepUntil(After(std::chrono::milliseconds(50)));
    }
    throw;
  }
}

int RunByExec(const Container& container, const remote::FarSide& far_side, Context& ctx,
              const std::vector<std::string>& argv) {
  for (const std::string& word : argv) RequireUtf8(word, "an argument");
  RequireUtf8(ctx.process.cwd, "the working directory");
  std::vector<std::string> variables = ExportedVariables(ctx.env);

  Supervisor supervisor;
  const Report& report = supervisor.report();
  // Runs once the connection is closed, so that the engine is not stuck on output for us.
  const ScopeExit kill_unfinished([&] { supervisor.KillTree(container); });
  Exec exec = supervisor.Start(container, ctx.process.cwd, argv, std::move(variables));

  const std::string complaint = AwaitSupervisor(exec, supervisor);
  if (report.refusal == Report::Refusal::kNoProgram) far_side.FailOnProgram(ENOENT);
  if (report.refusal == Report::Refusal::kNoDirectory) far_side.FailOnDirectory(ctx.process.cwd);
  if (!report.pid) FailToStart(container, complaint);
  if (!complaint.empty()) ctx.WriteError(complaint);
  Relay(ctx, exec, supervisor);
  if (report.status.value_or(kKilledStatus) == kKilledStatus) RequireSurvived(container);
  return report.status ? *report.status : container.ExitStatus(exec);
}

}  // namespace shunt::runtime::docker
