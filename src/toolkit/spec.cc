#include "toolkit/spec.h"

namespace shunt::detail {

void AddOption(Command& command, char letter, std::string_view name, Option::Takes takes,
               std::string_view placeholder, std::string_view help, const Setter& setter) {
  Option& option = command.options.emplace_back(
      Option{.takes = takes, .placeholder = placeholder, .help = help, .setter = setter});
  if (letter != kNoLetter) option.letters = letter;
  if (!name.empty()) option.names.push_back(name);
}

void Store(std::string& target, std::string_view value) { target = value; }

void Store(std::optional<std::string>& target, std::string_view value) { target = value; }

void Store(std::vector<std::string>& target, std::string_view value) { target.emplace_back(value); }

}  // namespace shunt::detail
