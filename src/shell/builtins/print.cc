// echo and printf.
#include "base/memory_stream.h"
#include "base/time_zone.h"
#include "command/echo.h"
#include "command/printf.h"
#include "shell/builtins/arguments.h"
#include "shell/builtins/table.h"
#include "shell/quoting.h"
#include "shell/shell.h"

namespace shunt::shell {
namespace {

class ShellPrintfHost final : public PrintfHost {
 public:
  explicit ShellPrintfHost(Invocation& call) : call_(call) {}

  void Warn(std::string_view message) override { call_.WarnText(message); }

  std::string Quote(std::string_view text) override { return QuoteWithBackslashes(text); }

  std::string FormatTime(std::string_view format, int64_t time) override {
    if (time == -1) time = FileTime::Now().seconds;
    if (time == -2) time = call_.shell.variables.start_time;
    return TimeZone(ExportedVariables(call_.shell).Get("TZ")).Format(format, time);
  }

  bool StoreCount(std::string_view name, uint64_t count) override {
    return CheckName(call_, name) && SetVariable(call_.shell, name, std::to_string(count));
  }

 private:
  Invocation& call_;
};

}  // namespace

int EchoBuiltin(Invocation& call) {
  const Options& options = call.shell.options;
  WriteEcho(call.out, call.args,
            {Dialect::kBash, options.xpg_echo, !(options.xpg_echo && options.posix)});
  return 0;
}

int PrintfBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "v:");
  if (!options) return kUsageStatus;
  const std::optional<std::string_view> variable = options->Value('v');
  if (variable && !CheckReference(call, *variable)) return kUsageStatus;
  if (options->operands.empty()) return PrintUsage(call);

  ShellPrintfHost host(call);
  const auto write_to = [&](Output& out) {
    return WritePrintf(out, options->operands.front(), options->operands.subspan(1), Dialect::kBash,
                       host);
  };
  if (!variable) return write_to(call.out);

  CaptureStream capture;
  Output captured(capture);
  const int status = write_to(captured);
  captured.Flush();
  const std::string text = capture.Take();
  const std::string_view value = std::string_view(text).substr(0, text.find('\0'));
  return SetReference(call.shell, *variable, value) ? status : 1;
}

}  // namespace shunt::shell
