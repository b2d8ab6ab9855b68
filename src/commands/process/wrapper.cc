#include "commands/process/wrapper.h"

#include "base/tasks/signals.h"
#include "base/text/text.h"
#include "toolkit/context.h"
#include "toolkit/numbers.h"
#include "toolkit/quote.h"

namespace shunt::commands {

std::optional<std::chrono::duration<double>> ParseInterval(std::string_view text) {
  const std::optional<long double> number = TakeFloat(text);
  if (!number || !(*number >= 0)) return std::nullopt;
  const std::chrono::duration<double> seconds(static_cast<double>(*number));
  if (text.empty() || text == "s") return seconds;
  if (text == "m") return seconds * 60;
  if (text == "h") return seconds * 3600;
  if (text == "d") return seconds * 86400;
  return std::nullopt;
}

int ParseSignalOrDie(std::string_view text) {
  const int killed_by = ParseInteger<int>(text).value_or(0);
  if (killed_by > 128 && killed_by <= 128 + kHighestSignal) return killed_by - 128;
  const std::optional<int> number = ParseSignal(text);
  if (!number) DieWithUsage("{}: invalid signal", QuoteValue(text));
  return *number;
}

}  // namespace shunt::commands
