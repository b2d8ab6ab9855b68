#include "commands/files/directive.h"

#include <algorithm>

#include "base/text/text.h"

namespace shunt::commands {
namespace {

std::optional<std::size_t> TakeNumber(std::string_view& rest) {
  const std::string_view digits(rest.begin(), std::ranges::find_if_not(rest, IsDigit));
  if (digits.empty()) return std::nullopt;
  rest.remove_prefix(digits.size());
  return ParseInteger<std::int32_t>(digits).value_or(INT32_MAX);
}

}  // namespace

Conversion TakeModifiers(std::string_view& rest, std::size_t bare_precision) {
  Conversion conversion;
  while (!rest.empty() && conversion.AddFlag(rest.front())) rest.remove_prefix(1);
  conversion.width = TakeNumber(rest).value_or(0);
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    conversion.precision = TakeNumber(rest).value_or(bare_precision);
  }
  return conversion;
}

}  // namespace shunt::commands
