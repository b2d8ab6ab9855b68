#include "base/tasks/signals.h"

#include <fmt/core.h>

#include <array>
#include <clocale>
#include <cstring>

#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt {
namespace {

constexpr std::array<std::string_view, 32> kNames = {
    "",     "HUP",  "INT",  "QUIT", "ILL",    "TRAP",   "ABRT",  "BUS",  "FPE",  "KILL", "USR1",
    "SEGV", "USR2", "PIPE", "ALRM", "TERM",   "STKFLT", "CHLD",  "CONT", "STOP", "TSTP", "TTIN",
    "TTOU", "URG",  "XCPU", "XFSZ", "VTALRM", "PROF",   "WINCH", "IO",   "PWR",  "SYS"};

constexpr int kFirstRealTime = 34;
constexpr int kMiddleRealTime = 49;

}  // namespace

std::string SignalName(int number) {
  if (number < 0 || number > kHighestSignal) return {};
  if (number < std::ssize(kNames)) return std::string(kNames[number]);
  if (number < kFirstRealTime) return {};
  if (number == kFirstRealTime) return "RTMIN";
  if (number == kHighestSignal) return "RTMAX";
  return number <= kMiddleRealTime ? fmt::format("RTMIN+{}", number - kFirstRealTime)
                                   : fmt::format("RTMAX-{}", kHighestSignal - number);
}

std::string SignalDescription(int number) {
  // strsignal() would speak the language of the program that embeds us.
  static const locale_t kPlain = newlocale(LC_ALL_MASK, "C", nullptr);
  const locale_t before = uselocale(kPlain);
  const char* const description = strsignal(number);
  uselocale(before);
  return description;
}

std::optional<int> ParseSignal(std::string_view text) {
  if (const std::optional<int> number = ParseInteger<int>(text)) {
    return *number >= 0 && *number <= kHighestSignal ? number : std::nullopt;
  }
  std::string name = ToUpper(text);
  if (name.starts_with("SIG")) name.erase(0, 3);
  if (name.empty()) return std::nullopt;
  for (int number = 1; number <= kHighestSignal; ++number) {
    if (SignalName(number) == name) return number;
  }
  return std::nullopt;
}

}  // namespace shunt
