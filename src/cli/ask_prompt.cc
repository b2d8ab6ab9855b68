#include "cli/ask_prompt.h"

#include <fmt/core.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <mutex>

#include "cli/host_io.h"
#include "cli/reports.h"
#include "shunt/caller.h"

namespace shunt::cli {
namespace {

constexpr char kControlC = 3;
constexpr char kControlD = 4;

// False once the line has stopped, since later keys are for the prompt.
bool AwaitKey() {
  constexpr int kMilliseconds = 50;
  pollfd input{STDIN_FILENO, POLLIN, 0};
  while (!CallerStopped()) {
    if (poll(&input, 1, kMilliseconds) != 0) return true;
  }
  return false;
}

// One key, with no need for Enter. Ctrl-C is a key too, since a signal would not end the read.
char ReadKey(const std::string& prompt) {
  termios before{};
  tcgetattr(STDIN_FILENO, &before);
  termios raw = before;
  raw.c_lflag &= ~(ICANON | ECHO | ISIG);
  raw.c_cc[VMIN] = 1;
  raw.c_cc[VTIME] = 0;
  // What was typed ahead is dropped: it was not meant as an approval.
  tcsetattr(STDIN_FILENO, TCSAFLUSH, &raw);
  WriteAll(STDERR_FILENO, prompt);
  char key = kControlD;
  while (AwaitKey() && read(STDIN_FILENO, &key, 1) == 1 && key != kControlC && key != kControlD &&
         !std::string_view("yYsSnN").contains(key)) {
  }
  tcsetattr(STDIN_FILENO, TCSANOW, &before);
  return key;
}

}  // namespace

std::optional<AskAnswer> PromptForApproval(const PendingAsk& ask) {
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  std::string words = FormatWords(ask.words) + ' ';
  if (!ask.path.empty()) words += fmt::format("(on {}) ", Printable(ask.path));
  std::string scripts;
  for (const auto& [path, text] : ask.scripts) scripts += FormatScript(path, text);
  const char key = ReadKey(fmt::format(
      "{}requires approval: {}\n{}Allow? [y] once, [s] for the session, [n] no: ", words,
      Printable(ask.reason), scripts));
  const auto answer = [](std::string_view echo, std::optional<AskAnswer> value) {
    WriteAll(STDERR_FILENO, echo);
    return value;
  };
  if (key == 'y' || key == 'Y') return answer("once\n", AskAnswer::kAllowOnce);
  if (key == 's' || key == 'S') return answer("for the session\n", AskAnswer::kAllowSession);
  if (key == 'n' || key == 'N') return answer("no\n", AskAnswer::kDeny);
  return answer("\n", std::nullopt);
}

}  // namespace shunt::cli
