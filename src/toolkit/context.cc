#include "toolkit/context.h"

namespace shunt {

Context::Context(const Process& started, const Services& given)
    : process(started),
      services(given),
      name(started.AsCaller().command),
      env(started.env),
      files(given.files, started.AsCaller()),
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
  }
}

Expected<StreamPtr> Context::OpenInput(std::string_view path) {
  if (path != "-") return files.Open(path);
  in.Release();
  if (const StreamPtr& stream = process.fds.Get(0)) return stream;
  return Fail(EBADF);
}

Process Context::Child(std::vector<std::string> argv) const {
  return {std::move(argv), process.fds, process.env, process.cwd, process.umask};
}

Expected<int> Context::Run(const Process& child) {
  out.Flush();
  in.Release();
  return services.launcher.Run(child);
}

}  // namespace shunt
