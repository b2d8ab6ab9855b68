// How the shell reports errors and gives up.
//
// A message is printed where the error is found, under the redirections in force there. Most errors
// then only fail their command, by a return value. Those that bash unwinds from throw ShellError.
// Limits and signals throw a Stop (base/tasks/stop.h), which only the interpreter catches.
#pragma once

#include <fmt/core.h>

#include <string_view>

namespace shunt::shell {

struct Shell;

struct ShellError {
  enum class Reach {
    kStatement,  // Drops the rest of the top-level command with status 1; the next line runs.
    kInput,      // Likewise, but under -c it drops all the remaining text.
    kShell,      // Ends the shell or subshell, with the status that bash gives there.
  };
  Reach reach;
  bool is_arithmetic = false;  // `set -e` ends the shell for any other error, even in a condition.
};

// Writes to the shell's stderr as it is. A closed or failing stderr is no error.
void WriteError(const Shell& shell, std::string_view bytes);

// $0 of a session: where the program appears to live. Its messages start with plain "bash".
inline constexpr std::string_view kSessionName = "/usr/bin/bash";
// The running script, or else $0.
std::string_view MessagePrefix(const Shell& shell);

// Prints "bash: line N: MESSAGE".
void PrintError(const Shell& shell, std::string_view message);

template <typename... Args>
void Warn(const Shell& shell, fmt::format_string<Args...> format, Args&&... args) {
  PrintError(shell, fmt::vformat(format, fmt::make_format_args(args...)));
}

// Returns `status`. In POSIX mode, this failure of a special builtin also ends the shell.
int FailSpecially(Shell& shell, int status);

// For a bad substitution, an error in $(( )), a failed glob or an assignment that is refused.
template <typename... Args>
[[noreturn]] void AbortStatement(const Shell& shell, fmt::format_string<Args...> format,
                                 Args&&... args) {
  PrintError(shell, fmt::vformat(format, fmt::make_format_args(args...)));
  throw ShellError{ShellError::Reach::kStatement};
}

// For ${x?} and an unset variable under `set -u`.
template <typename... Args>
[[noreturn]] void AbortShell(const Shell& shell, fmt::format_string<Args...> format,
                             Args&&... args) {
  PrintError(shell, fmt::vformat(format, fmt::make_format_args(args...)));
  throw ShellError{ShellError::Reach::kShell};
}

}  // namespace shunt::shell
