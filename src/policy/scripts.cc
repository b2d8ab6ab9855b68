#include "policy/scripts.h"

#include <csignal>

#include "base/memory_stream.h"
#include "base/text.h"

namespace shunt::policy {
namespace {

// A policy's program reads files, and starts nothing.
class ReadOnlyLauncher final : public Launcher {
 public:
  explicit ReadOnlyLauncher(FileSystem& files) : files_(files) {}

  Result<int> Run(const Process&) override { return Fail(EACCES); }
  std::vector<std::string> Locate(std::string_view, std::string_view, const Files&) override {
    return {};
  }
  const Command* FindSpec(std::string_view) override { return nullptr; }
  std::vector<std::string> CommandNames() override { return {}; }
  FileSystem& file_system() override { return files_; }

 private:
  FileSystem& files_;
};

template <typename Body>
Answer<std::string> WithinTimeLimit(Body body) {
  Task task(Task::Current());
  task.SetAlarm(After(kScriptTimeLimit), SIGKILL);
  try {
    const TaskScope scope(task);
    return body();
  } catch (const Killed&) {
    if (!task.alarm_rang()) throw;
    return std::unexpected(fmt::format("no answer in {} seconds", kScriptTimeLimit.count()));
  } catch (const runtime::Unreachable& failure) {
    return std::unexpected(failure.cause);
  } catch (const CommandError& failure) {
    return std::unexpected(failure.message);
  } catch (const StreamError& failure) {
    return std::unexpected(failure.Message());
  }
}

}  // namespace

Answer<std::string> EvaluateScript(runtime::Evaluator& evaluator, const ScriptSource& script,
                                   const std::string& ctx_json, const Files& files) {
  return WithinTimeLimit(
      [&] { return evaluator.Evaluate(script, "{\"ctx\":" + ctx_json + "}", files); });
}

Verdict RunProgram(const Program& program, const std::string& ctx_json, const Files& files) {
  const bool is_python = program.script.language == Language::kPython;
  const auto out = std::make_shared<CaptureStream>();
  const auto err = std::make_shared<CaptureStream>();
  const Process process{
      .argv = {is_python ? "python3" : "node", is_python ? "-c" : "-e", program.script.source},
      .fds = {MakeTextSource(ctx_json), out, err},
      .env = Environment().With("MIRAGE_POLICY_CTX", ctx_json),
      // A runtime with files of its own may well lack the session's directory.
      .cwd = std::string(program.runtime->has_own_files() ? "/" : files.caller().cwd)};
  ReadOnlyLauncher launcher(files.file_system());

  const std::string printed = SHUNT_TRY(WithinTimeLimit([&]() -> Answer<std::string> {
    Context ctx(process, launcher);
    const int status =
        program.runtime->Run(ctx, {.for_policy = true, .script_name = program.script.name});
    ctx.out.Flush();
    if (status == 0) return out->Take();
    const std::string complaint(TrimSpace(err->Take()));
    return std::unexpected(
        fmt::format("it exited with {}{}{}", status, complaint.empty() ? "" : ": ", complaint));
  }));
  return ReadProgramVerdict(printed);
}

}  // namespace shunt::policy
