#include "shell/builtins/declarations.h"

namespace shunt::shell {

int LetBuiltin(Invocation& call) {
  std::span<const std::string> expressions = call.args;
  if (!expressions.empty() && expressions.front() == "--") expressions = expressions.subspan(1);
  if (expressions.empty()) call.Warn("expression expected");
  std::optional<int64_t> value;
  for (const std::string& expression : expressions) {
    value = TryEvaluate(call.shell, expression, "let");
    if (!value.has_value()) break;
  }
  return value.value_or(0) != 0 ? 0 : 1;
}

}  // namespace shunt::shell
