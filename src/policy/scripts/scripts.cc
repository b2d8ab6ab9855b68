#include "policy/scripts/scripts.h"

#include <csignal>

#include "base/io/memory_stream.h"
#include "base/tasks/task.h"
#include "base/text/text.h"

namespace shunt::policy {
namespace {

template <typename Body>
Expected<std::string> WithinTimeLimit(Body body) {
  Task task(Task::Current());
  task.SetAlarm(After(kScriptTimeLimit), SIGKILL);
  try {
    const TaskScope scope(task);
    return body();
  } catch (const Killed&) {
    if (!task.alarm_rang()) throw;
    return Fail("no answer in {} seconds", kScriptTimeLimit.count());
  } catch (const runtime::Unreachable& failure) {
    return Fail("{}", failure.cause);
  } catch (const CommandError& failure) {
    return Fail("{}", failure.message);
  } catch (const StreamError& failure) {
    return Fail("{}", failure.Message());
  }
}

}  // namespace

Expected<std::string> EvaluateScript(runtime::Evaluator& evaluator, const ScriptSource& script,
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
  const Services services = Services::OnlyFiles(files.file_system());

  const std::string printed = SHUNT_TRY(WithinTimeLimit([&]() -> Expected<std::string> {
    Context ctx(process, services);
    const int status =
        program.runtime->Run(ctx, {.for_policy = true, .script_name = program.script.name});
    ctx.out.Flush();
    if (status == 0) return out->Take();
    const std::string complaint(TrimSpace(err->Take()));
    return Fail("it exited with {}{}{}", status, complaint.empty() ? "" : ": ", complaint);
  }));
  return ReadProgramVerdict(printed);
}

}  // namespace shunt::policy
