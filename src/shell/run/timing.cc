// The `time` keyword.
#include <sys/resource.h>

#include <algorithm>
#include <cmath>

#include "base/tasks/clock.h"
#include "base/text/text.h"
#include "shell/errors.h"
#include "shell/run/run.h"

namespace shunt::shell {
namespace {

// In seconds. Processor time is this thread's, since the process also serves other sessions.
struct Times {
  static Times Now() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    const auto seconds = [](const timeval& time) {
      return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
    };
    return {std::chrono::duration<double>(Clock::now().time_since_epoch()).count(),
            seconds(usage.ru_utime), seconds(usage.ru_stime)};
  }

  double real;
  double user;
  double system;
};

std::string FormatSeconds(double seconds, int precision, bool with_minutes) {
  const double scale = std::pow(10, precision);
  seconds = std::floor(seconds * scale) / scale;
  if (!with_minutes) return fmt::format("{:.{}f}", seconds, precision);
  return fmt::format("{}m{:.{}f}s", static_cast<int64_t>(seconds / 60), std::fmod(seconds, 60),
                     precision);
}

void Report(Shell& shell, std::string_view format, const Times& spent) {
  std::string out;
  for (size_t i = 0; i < format.size(); ++i) {
    const auto next = [&] { return ++i < format.size() ? format[i] : '\0'; };
    if (format[i] != '%' || i + 1 == format.size()) {
      out += format[i];
      continue;
    }
    char letter = next();
    int precision = 3;
    if (IsDigit(letter)) precision = std::min(std::exchange(letter, next()) - '0', 3);
    const bool with_minutes = letter == 'l';
    if (with_minutes) letter = next();
    if (letter == '%') {
      out += '%';
    } else if (letter == 'P') {
      out += FormatSeconds(spent.real > 0 ? 100 * (spent.user + spent.system) / spent.real : 0, 2,
                           false);
    } else if (letter == 'R' || letter == 'U' || letter == 'S') {
      const double seconds = letter == 'R' ? spent.real : letter == 'U' ? spent.user : spent.system;
      out += FormatSeconds(seconds, precision, with_minutes);
    } else {
      return Warn(shell, "TIMEFORMAT: `{}': invalid format character", letter);
    }
  }
  if (!format.empty()) WriteError(shell, out + '\n');
}

}  // namespace

int RunTimed(Shell& shell, bool posix_format, const std::function<int()>& body) {
  const Times start = Times::Now();
  const int status = body();
  const Times end = Times::Now();
  Report(shell,
         posix_format
             ? "real %2R\nuser %2U\nsys %2S"
             : GetVariable(shell, "TIMEFORMAT").value_or("\nreal\t%3lR\nuser\t%3lU\nsys\t%3lS"),
         {end.real - start.real, end.user - start.user, end.system - start.system});
  return status;
}

}  // namespace shunt::shell
