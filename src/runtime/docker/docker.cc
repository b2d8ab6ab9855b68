#include <cstdlib>

#include "base/scope_exit.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wait.h"
#include "runtime/builtin_runtimes.h"
#include "runtime/docker/container.h"
#include "runtime/docker/stdin_pump.h"
#include "runtime/docker/supervisor.h"

namespace shunt::runtime {
namespace docker {
namespace {

constexpr int kCannotRunStatus = 126;
constexpr int kNotFoundStatus = 127;
constexpr int kKilledStatus = 137;

std::string_view HostVariable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// The API is JSON, and the engine would replace stray bytes without a word.
void RequireUtf8(std::string_view text, std::string_view what) {
  if (IsValidUtf8(text)) return;
  throw CommandError{fmt::format("{} is not UTF-8, which Docker cannot pass on", what),
                     kCannotRunStatus};
}

std::vector<std::string> ExportedVariables(const Environment& env) {
  std::vector<std::string> variables;
  for (const auto& [name, value] : env.variables()) {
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

[[noreturn]] void FailToStart(const Container& container, const Report& report,
                              std::string_view cwd, std::string_view complaint) {
  if (report.refusal == Report::Refusal::kNoProgram) {
    throw CommandError{fmt::format("command not found in container '{}'", container.name()),
                       kNotFoundStatus};
  }
  if (report.refusal == Report::Refusal::kNoDirectory) {
    throw Unreachable{
        fmt::format("container '{}' has no directory {} to run in: it sees its own files, not the "
                    "workspace's (files: none)",
                    container.name(), cwd)};
  }
  container.RequireRunning();
  throw Unreachable{fmt::format("cannot start /bin/sh in container '{}': {}", container.name(),
                                TrimSpace(complaint))};
}

void RequireWorking(const Container& container) {
  Supervisor supervisor;
  Exec exec = supervisor.Start(container, "/", std::vector<std::string>{"/bin/sh"}, {});
  const std::string complaint = AwaitSupervisor(exec, supervisor);
  if (!supervisor.report().pid) FailToStart(container, supervisor.report(), "/", complaint);
}

// The engine goes on calling a dead container running for a moment, so this tries it out.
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

// Carries the three streams until the command's output ends.
void Relay(Context& ctx, Exec& exec, Supervisor& supervisor) {
  ctx.in.Release();
  exec.input().Send("\n");
  StdinPump pump(ctx.process.fds.Get(0), exec.input());
  while (const std::optional<Exec::Piece> piece = exec.NextOutput()) {
    if (!piece->is_stderr) {
      ctx.out.Write(piece->bytes);
      ctx.out.Flush();
    } else if (const std::string text = supervisor.Filter(piece->bytes); !text.empty()) {
      ctx.WriteError(text);
    }
    if (supervisor.report().status) pump.Stop();
  }
  pump.Stop();
  pump.GiveBack(supervisor.report().unread.value_or(0));
}

class Docker final : public Runtime {
 public:
  explicit Docker(DockerOptions options) : options_(std::move(options)) {
    if (!options_.host.empty()) return;
    options_.host = HostVariable("DOCKER_HOST");
    wants_tls_ = options_.host.starts_with("tcp://") &&
                 !(HostVariable("DOCKER_TLS_VERIFY").empty() && HostVariable("DOCKER_TLS").empty());
    if (options_.host.empty()) options_.host = "unix:///var/run/docker.sock";
  }

  std::vector<std::string> DefaultCaptures() const override { return {"@external"}; }
  bool has_own_files() const override { return true; }

  int Run(Context& ctx, const Call& /*call*/) override { return Execute(ctx, ctx.process.argv); }

  int RunLine(Context& ctx, std::string_view line) override {
    constexpr const char* kBestShell =
        R"(command -v bash >/dev/null && exec bash -c "$1"; exec /bin/sh -c "$1" sh)";
    return Execute(ctx, {"/bin/sh", "-c", kBestShell, "sh", std::string(line)});
  }

  std::expected<std::string, std::string> Probe() override {
    try {
      const Container container = Connect();
      RequireWorking(container);
      return fmt::format("container '{}' is running (Engine API {})", container.name(),
                         container.api_version());
    } catch (const Unreachable& failure) {
      return std::unexpected(failure.cause);
    }
  }

 private:
  Container Connect() const {
    if (wants_tls_) {
      throw Unreachable{"DOCKER_TLS_VERIFY or DOCKER_TLS asks for TLS, which is not supported"};
    }
    return Container(options_.host, options_.container);
  }

  int Execute(Context& ctx, const std::vector<std::string>& argv) const {
    for (const std::string& word : argv) RequireUtf8(word, "an argument");
    RequireUtf8(ctx.process.cwd, "the working directory");
    std::vector<std::string> variables = ExportedVariables(ctx.env);

    const Container container = Connect();
    Supervisor supervisor;
    const Report& report = supervisor.report();
    // Runs once the connection is closed, so that the engine is not stuck on output for us.
    const ScopeExit kill_unfinished([&] { supervisor.KillTree(container); });
    Exec exec = supervisor.Start(container, ctx.process.cwd, argv, std::move(variables));

    const std::string complaint = AwaitSupervisor(exec, supervisor);
    if (!report.pid) FailToStart(container, report, ctx.process.cwd, complaint);
    if (!complaint.empty()) ctx.WriteError(complaint);
    Relay(ctx, exec, supervisor);
    if (report.status.value_or(kKilledStatus) == kKilledStatus) RequireSurvived(container);
    return report.status ? *report.status : container.ExitStatus(exec);
  }

  DockerOptions options_;
  bool wants_tls_ = false;
};

}  // namespace
}  // namespace docker

std::shared_ptr<Runtime> MakeDocker(DockerOptions options) {
  return std::make_shared<docker::Docker>(std::move(options));
}

}  // namespace shunt::runtime
