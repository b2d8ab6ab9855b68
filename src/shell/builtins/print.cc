// echo and printf.
#include "base/formats/time_zone.h"
#include "base/io/memory_stream.h"
#include "shell/builtins/arguments.h"
#include "shell/builtins/table.h"
#include "shell/quoting.h"
#include "shell/shell.h"
#include "toolkit/echo.h"
#include "toolkit/printf.h"

namespace shunt::shell {
namespace {

// bash buffers stdout by lines, so a complaint comes before the unfinished line that caused it.
class LineBuffer final : public Stream {
 public:
  explicit LineBuffer(Output& out) : out_(out) {}

  void Write(std::string_view bytes) override {
    constexpr size_t kMostHeld = 4096;
    const size_t ready =
        held_.size() + bytes.size() > kMostHeld ? bytes.size() : bytes.rfind('\n') + 1;
    if (ready > 0) Release();
    out_.Write(bytes.substr(0, ready));
    held_ += bytes.substr(ready);
  }

  void Release() { out_.Write(std::exchange(held_, {})); }

 private:
  Output& out_;
  std::string held_;
};

class ShellPrintfHost final : public PrintfHost {
 public:
  ShellPrintfHost(Invocation& call, Output& out) : call_(call), out_(out) {}

  void Warn(std::string_view message) override {
    out_.Flush();
    call_.WarnText(message);
  }

  std::string Quote(std::string_view text) override { return QuoteWithBackslashes(text); }

  bool UsesBytes() override { return shell::UsesBytes(call_.shell); }

  std::string FormatTime(std::string_view format, int64_t time) override {
    if (time == -1) time = FileTime::Now().seconds;
    if (time == -2) time = call_.shell.variables.start_time;
    constexpr size_t kBufferSize = 128;  // bash prints nothing for what does not fit.
    const std::string text =
        TimeZone(ExportedVariables(call_.shell).Get("TZ")).Format(format, time);
    return text.size() < kBufferSize ? text : "";
  }

  bool StoreCount(std::string_view name, uint64_t count) override {
    return CheckName(call_, name) && SetVariable(call_.shell, name, std::to_string(count));
  }

 private:
  Invocation& call_;
  Output& out_;
};

}  // namespace

int EchoBuiltin(Invocation& call) {
  const Options& options = call.shell.options;
  const bool may_decode =
      options.xpg_echo || (!call.args.empty() && call.args.front().starts_with('-'));
  WriteEcho(call.out, call.args,
            {Dialect::kBash, options.xpg_echo, !(options.xpg_echo && options.posix),
             may_decode && UsesBytes(call.shell)});
  return 0;
}

int PrintfBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "v:");
  if (!options) return kUsageStatus;
  const std::optional<std::string_view> variable = options->Value('v');
  if (variable && !CheckReference(call, *variable)) return kUsageStatus;
  if (options->operands.empty()) return PrintUsage(call);

  const auto write_to = [&](Stream& stream) {
    Output out(stream);
    ShellPrintfHost host(call, out);
    const int status = WritePrintf(out, options->operands.front(), options->operands.subspan(1),
                                   Dialect::kBash, host);
    out.Flush();
    return status;
  };
  if (!variable) {
    LineBuffer lines(call.out);
    const int status = write_to(lines);
    lines.Release();
    return status;
  }
  CaptureStream capture;
  const int status = write_to(capture);
  const std::string text = capture.Take();
  const std::string_view value = std::string_view(text).substr(0, text.find('\0'));
  return SetReference(call.shell, *variable, value) ? status : 1;
}

}  // namespace shunt::shell
