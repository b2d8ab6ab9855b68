#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <vector>

#include "base/io/output.h"
#include "base/io/reader.h"
#include "base/tasks/budget.h"
#include "toolkit/services.h"
#include "vfs/files.h"
#include "vfs/operands.h"

namespace shunt {

// Ends the command with "NAME: MESSAGE" on stderr.
struct CommandError {
  static constexpr int kUsualStatus = -1;  // The failure status in the command's spec.

  std::string message;
  int status = kUsualStatus;
  bool suggest_help = false;
};

template <typename... Args>
[[noreturn]] void Die(fmt::format_string<Args...> format, Args&&... args) {
  throw CommandError{fmt::vformat(format, fmt::make_format_args(args...))};
}

// As Die(), followed by "Try 'NAME --help' for more information."
template <typename... Args>
[[noreturn]] void DieWithUsage(fmt::format_string<Args...> format, Args&&... args) {
  throw CommandError{fmt::vformat(format, fmt::make_format_args(args...)),
                     CommandError::kUsualStatus, true};
}

// Everything that a running command can reach. One task uses it. The process and the services must
// outlive it.
class Context {
 public:
  Context(const Process& started, const Services& given, Burst* burst = nullptr);

  // Prints "NAME: MESSAGE" on stderr, after what is buffered for stdout.
  template <typename... Args>
  void Warn(fmt::format_string<Args...> format, Args&&... args) {
    WarnFormatted(format, fmt::make_format_args(args...));
  }
  // The same order, with no prefix or newline.
  void WriteError(std::string_view bytes);

  // Opens a file to read. "-" is stdin.
  Expected<StreamPtr> OpenInput(std::string_view path);
  // The same, and quicker, for each of a list that was fixed when the command began.
  Expected<StreamPtr> OpenOperand(std::string_view path) {
    return path == "-" ? OpenInput(path) : operands.Open(path);
  }

  // A process that inherits everything from this one. Change it, then pass it to Run().
  Process Child(std::vector<std::string> argv) const;
  // Launcher::Run(), after flushing `out` and giving back what `in` holds.
  Expected<int> Run(const Process& child);

  const Process& process;
  const Services& services;
  const std::string_view name;
  const Environment& env;
  const Files files;
  Operands operands{files};
  Reader in;
  Output out;  // Flushed when the command ends, however it ends.

 private:
  void WarnFormatted(fmt::string_view format, fmt::format_args args);
};

}  // namespace shunt
