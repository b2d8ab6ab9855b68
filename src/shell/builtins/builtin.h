#pragma once

// What a builtin is, and the table of them. One runs in its shell's task.

#include <fmt/core.h>

#include <span>
#include <string>
#include <string_view>

#include "base/io/output.h"
#include "shell/expand/expand.h"
#include "shell/options.h"

namespace shunt::shell {

struct Shell;

// One call of a builtin. The interpreter flushes `out` afterwards, and reports a StreamError that
// leaves the builtin as "NAME: write error: ..." with status 1.
struct Invocation {
  // Prints "bash: line N: NAME: MESSAGE", after what is buffered for stdout.
  template <typename... Args>
  void Warn(fmt::format_string<Args...> format, Args&&... values) {
    WarnText(fmt::vformat(format, fmt::make_format_args(values...)));
  }
  void WarnText(std::string_view message);

  Shell& shell;
  std::string_view name;
  std::span<const std::string> args;  // Without the name.
  Arguments& arguments;               // With the name, and any array literals.
  Output& out;                        // Flush it before running other commands.
};

struct Builtin {
  std::string_view name;
  int (*run)(Invocation& call);
  bool is_special = false;  // In POSIX's sense.
};

// Null if there is no such builtin, or it is disabled. It is asked for every simple command.
const Builtin* FindBuiltin(const Shell& shell, std::string_view name);

// For `command -v` and `command -V`: prints what each name is, and returns the status.
int DescribeCommands(Invocation& call, std::span<const std::string> names, bool verbose);

// Turns an option on or off, or prints why that cannot be done. For `set`, `shopt` and
// the options of `bash`.
bool SetOption(Shell& shell, const OptionName& option, bool value);

}  // namespace shunt::shell
