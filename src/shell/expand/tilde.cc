#include "shell/expand/tilde.h"

#include "base/io/file_info.h"
#include "base/text/text.h"
#include "shell/shell.h"

namespace shunt::shell {

std::optional<std::string> ExpandTilde(Shell& shell, std::string_view prefix) {
  if (prefix.empty() || prefix == kUserName) return GetVariable(shell, "HOME").value_or("/");

  if (prefix == "root") return "/root";
  if (prefix == "+") return GetVariable(shell, "PWD");
  if (prefix == "-") return GetVariable(shell, "OLDPWD");
  const bool from_bottom = prefix.starts_with('-');
  if (from_bottom || prefix.starts_with('+')) prefix.remove_prefix(1);
  const std::vector<std::string>& stack = shell.builtins.directory_stack;
  const std::optional<size_t> number = ParseInteger<size_t>(prefix);
  if (!number.has_value() || *number > stack.size()) return std::nullopt;
  const size_t position = from_bottom ? *number : stack.size() - *number;
  return position == stack.size() ? shell.cwd : stack[position];
}

}  // namespace shunt::shell
