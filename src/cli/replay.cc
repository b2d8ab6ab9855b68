#include "cli/replay.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "cli/arguments.h"
#include "cli/host_io.h"
#include "cli/reports.h"

namespace shunt::cli {
namespace {

std::string Summarize(const Explanation& decision) {
  std::string text = ToString(decision.outcome);
  if (!decision.reason.empty()) text += ": " + decision.reason;
  std::string seats;
  for (const Explanation::Placement& command : decision.commands) {
    if (command.runtime.empty() || command.command.empty()) continue;
    seats += fmt::format("{}{} on {}", seats.empty() ? "" : ", ", command.command, command.runtime);
  }
  return Printable(seats.empty() ? text : fmt::format("{} ({})", text, seats));
}

std::string Describe(const std::string& place, const Replayed& replayed) {
  std::string text = fmt::format("{}: {}\n", place, Printable(replayed.after.ctx->line));
  if (replayed.before) text += fmt::format("  was: {}\n", Summarize(*replayed.before));
  text += fmt::format("  now: {}\n", Summarize(replayed.after));
  if (!replayed.exact)
    text += "  note: decided without variables' values, which the log withholds\n";
  return text;
}

std::string ToJson(std::size_t number, const Replayed& replayed) {
  return fmt::format(R"({{"record":{},"changed":{},"exact":{},"before":{},"after":{}}})", number,
                     replayed.changed, replayed.exact,
                     replayed.before ? replayed.before->ToJson() : "null",
                     replayed.after.ToJson()) +
         '\n';
}

}  // namespace

int Replay(const Workspace& workspace, const std::string& log, bool json) {
  std::ifstream file(log);
  std::size_t number = 0;
  std::size_t decided = 0;
  std::size_t changed = 0;
  bool failed = false;
  for (std::string line; std::getline(file, line);) {
    const std::string place = fmt::format("{}:{}", log, ++number);
    if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
    const Expected<Replayed> replayed = workspace.Replay(line);
    if (!replayed) {
      Complain(place + ": " + Printable(replayed.error().message));
      failed = true;
      continue;
    }
    if (!replayed->is_line) continue;
    ++decided;
    changed += replayed->changed ? 1 : 0;
    if (!replayed->changed && replayed->before) continue;
    if (const int status = Print(json ? ToJson(number, *replayed) : Describe(place, *replayed)))
      return status;
  }
  if (!file.eof()) Complain(log + ": " + std::strerror(errno));
  if (failed || !file.eof()) return kUsageError;
  const int status =
      json ? 0 : Print(fmt::format("{} of {} decisions changed\n", changed, decided));
  return changed > 0 ? 1 : status;
}

}  // namespace shunt::cli
