#include "toolkit/help.h"

#include <fmt/core.h>

#include "base/text/text.h"

namespace shunt {

std::string Spellings(const Option& option) {
  std::vector<std::string> spellings;
  for (const char letter : option.letters) spellings.push_back({'-', letter});
  for (const std::string_view name : option.names) spellings.push_back(fmt::format("--{}", name));
  std::string text = (option.letters.empty() ? "    " : "") + Join(spellings, ", ");
  const bool is_long = !option.names.empty();
  switch (option.takes) {
    case Option::Takes::kNothing: return text;
    case Option::Takes::kOptionalValue:
      return fmt::format("{}[{}{}]", text, is_long ? "=" : "", option.placeholder);
    case Option::Takes::kValue:
      return fmt::format("{}{}{}", text, is_long ? "=" : " ", option.placeholder);
    case Option::Takes::kTwoValues: break;
  }
  return fmt::format("{} {}", text, option.placeholder);
}

std::string Command::Help() const {
  constexpr std::size_t kColumn = 30;
  std::string text =
      fmt::format("Usage: {}{}{}\n{}\n", name, synopsis.empty() ? "" : " ", synopsis, summary);
  if (!options.empty()) text += '\n';
  for (const Option& option : options) {
    text += fmt::format("  {:<{}}  {}\n", Spellings(option), kColumn, option.help);
  }
  if (!details.empty()) text += fmt::format("\n{}\n", TrimSpace(details));
  return text;
}

}  // namespace shunt
