#include "shell/errors.h"

#include "shell/shell.h"

namespace shunt::shell {

void WriteError(const Shell& shell, std::string_view bytes) {
  try {
    shell.fds[2].Write(bytes);
  } catch (const StreamError&) {
    // There is nowhere left to report it.
  }
}

std::string_view MessagePrefix(const Shell& shell) {
  if (!shell.call_stack.empty()) return shell.call_stack.back().source;
  return shell.name == kSessionName ? "bash" : std::string_view(shell.name);
}

void PrintError(const Shell& shell, std::string_view message) {
  const std::string_view source = MessagePrefix(shell);
  WriteError(shell, shell.line == 0
                        ? fmt::format("{}: {}\n", source, message)
                        : fmt::format("{}: line {}: {}\n", source, shell.line, message));
}

int FailSpecially(Shell& shell, int status) {
  if (shell.options.posix && !shell.under_command && !shell.errexit_ignored) {
    shell.flow = Flow::kExit;
  }
  return status;
}

}  // namespace shunt::shell
