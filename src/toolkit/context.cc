#include "toolkit/context.h"

#include "base/tasks/task.h"
#include "vfs/burst.h"

namespace shunt {
namespace {

Caller CallerOf(const Process& process, Burst* burst) {
  Caller caller = process.AsCaller();
  caller.burst = burst;
  return caller;
}

}  // namespace

Context::Context(const Process& started, const Services& given, Burst* burst)
    : process(started),
      services(given),
      name(started.AsCaller().command),
      env(started.env),
      files(given.files, CallerOf(started, burst)),
      in(started.fds[0]),
      out(started.fds[1]) {
  // It is how stdbuf asks for output by the line, or at once.
  const std::string_view buffering = env.Get("_STDBUF_O").value_or("");
  if (buffering == "L" || buffering == "0") out.Unbuffer();
}

void Context::WarnFormatted(fmt::string_view format, fmt::format_args args) {
  WriteError(fmt::format("{}: {}\n", name, fmt::vformat(format, args)));
}

void Context::WriteError(std::string_view bytes) {
  out.Flush();
  try {
    process.fds[2].Write(bytes);
  } catch (const StreamError&) {
    // There is nowhere left to report this.
  } catch (const BrokenPipe&) {
    if (out.on_failure() != Output::OnFailure::kThrowAtFinish && !IgnoresBrokenPipes()) throw;
  }
}

Expected<StreamPtr> Context::OpenInput(std::string_view path) {
  if (path != "-") return files.Open(path);
  in.Release();
  if (const StreamPtr& stream = process.fds.Get(0)) return stream;
  return Fail(EBADF);
}

Process Context::Child(std::vector<std::string> argv) const {
  if (Burst* const burst = files.caller().burst) burst->End();
  return {std::move(argv), process.fds, process.env, process.cwd, process.umask};
}

Expected<int> Context::Run(const Process& child) {
  out.Flush();
  in.Release();
  return services.launcher.Run(child);
}

}  // namespace shunt
