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

void PrintError(const Shell& shell, std::string_view message) {
  const std::string_view source =
      shell.call_stack.empty() ? shell.name : shell.call_stack.back().source;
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
