#include "cli/line_runner.h"

#include <unistd.h>

#include <cerrno>

#include "cli/host_io.h"

namespace shunt::cli {
namespace {

std::optional<termios> TerminalSettings() {
  termios settings{};
  if (tcgetattr(STDIN_FILENO, &settings) != 0) return std::nullopt;
  return settings;
}

}  // namespace

LineRunner::LineRunner(Session session, const Arguments& arguments, bool at_terminal)
    : session_(std::move(session)),
      runtime_(arguments.runtime),
      json_(arguments.json),
      dry_run_(arguments.dry_run),
      terminal_(at_terminal ? TerminalSettings() : std::nullopt),
      watcher_([this](int signal) { return Absorb(signal); }, [this] { CleanUp(); }) {}

int LineRunner::Run(std::string_view line, RunOptions options) {
  options.dry_run = dry_run_;
  const LineResult result = Execute(line, std::move(options));
  Write(OutputStream::kStdout, json_ ? result.ToJson() + "\n" : result.diff);
  return Conclude(result.exit_code);
}

int LineRunner::FinishJobs(int status) {
  const LineResult result = Execute("", {.wait_for_jobs = true});
  if (json_ && !(result.out.empty() && result.err.empty())) {
    Write(OutputStream::kStdout, result.ToJson() + "\n");
  }
  return Conclude(status);
}

LineResult LineRunner::Execute(std::string_view line, RunOptions options) {
  options.runtime = runtime_;
  if (!json_) {
    options.on_output = [this](OutputStream stream, std::string_view bytes) {
      return Write(stream, bytes);
    };
  }
  options.cancel.emplace();
  {
    const std::lock_guard lock(cancel_mutex_);
    cancel_ = *options.cancel;
  }
  const std::lock_guard lock(running_);
  return session_.Run(line, options);
}

bool LineRunner::Write(OutputStream stream, std::string_view bytes) {
  if (stream == OutputStream::kStderr) return WriteAll(STDERR_FILENO, bytes) != EPIPE;
  if (write_error_ == 0) write_error_ = WriteAll(STDOUT_FILENO, bytes);
  return write_error_ == 0;
}

int LineRunner::Conclude(int status) const {
  // A line that saw its reader leave has its own status for that, as under bash.
  if (write_error_ == 0 || (write_error_ == EPIPE && !json_)) return status;
  return StatusAfterWrite(write_error_);
}

bool LineRunner::Absorb(int signal) {
  if (!terminal_ || signal != SIGINT) return false;
  const std::lock_guard lock(cancel_mutex_);
  cancel_.Cancel();
  WriteAll(STDERR_FILENO, "\n");  // After the ^C that the terminal echoed.
  return true;
}

void LineRunner::CleanUp() {
  if (terminal_) tcsetattr(STDIN_FILENO, TCSANOW, &*terminal_);
  session_.Suspend();
  running_.lock();  // For good: no line is to follow.
}

bool HasCommand(std::string_view line) {
  const std::size_t start = line.find_first_not_of(" \t\n");
  return start != std::string_view::npos && line[start] != '#';
}

std::string_view WithoutFinalNewline(std::string_view line) {
  if (line.ends_with('\n') && !line.ends_with("\\\n") && !line.ends_with("\n\n"))
    line.remove_suffix(1);
  return line;
}

}  // namespace shunt::cli
