// The output of `set -x`.
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "shell/errors.h"
#include "shell/run/run.h"

namespace shunt::shell {
namespace {

std::string Prefix(Shell& shell) {
  // Expanding PS4 leaves no trace, in either sense.
  const Override tracing(shell.options.xtrace, false);
  const Override status(shell.status, shell.status);
  const Override substituted(shell.substituted, shell.substituted);
  std::string prompt = GetVariable(shell, "PS4").value_or("");
  try {
    prompt = ExpandPrompt(shell, prompt);
  } catch (const ShellError&) {
    // The error is printed, and the prompt is shown as it is.
  }
  if (prompt.empty()) return prompt;
  std::string prefix;
  for (uint32_t i = 0; i < shell.trace_depth; ++i)
    prefix.append(prompt, 0, DecodeRune(prompt).size);
  return prefix + prompt;
}

}  // namespace

void Trace(Shell& shell, std::string_view text) {
  const std::string line = fmt::format("{}{}\n", Prefix(shell), text);
  const int fd = ParseInteger<int>(GetVariable(shell, "BASH_XTRACEFD").value_or("")).value_or(2);
  try {
    shell.fds[shell.fds.Get(fd) != nullptr ? fd : 2].Write(line);
  } catch (const StreamError&) {
    // A trace that cannot be written does not stop the command.
  }
}

}  // namespace shunt::shell
