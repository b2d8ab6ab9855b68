#include "base/processes/host_program.h"

#include <unistd.h>

#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt {

std::vector<std::string> HostVariables() {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable)
    variables.emplace_back(*variable);
  return variables;
}

Child::Options OnHost(const std::vector<std::string>& words) {
  Child::Options options{{"/usr/bin/env"}, HostVariables()};
  options.argv.insert(options.argv.end(), words.begin(), words.end());
  return options;
}

std::string ComplaintOf(const ChildExit& exit) {
  std::vector<std::string> lines;
  for (const std::string_view line : Split(exit.errors, '\n')) {
    const std::string_view text = TrimSpace(line);
    // ssh frames its warnings.
    if (!text.empty() && !text.starts_with("@@")) lines.push_back(ToValidUtf8(text));
  }
  return Join(lines, " ");
}

}  // namespace shunt
