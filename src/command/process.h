#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptors.h"
#include "base/result.h"
#include "vfs/files.h"

namespace shunt {

class Workers;
struct Command;

// In-process commands appear to live in the first two, which come first so that finding one needs
// no file operation.
inline constexpr std::string_view kDefaultSearchPath = "/usr/bin:/bin:/usr/local/bin";

// Exported variables. Immutable, so a copy costs one pointer.
class Environment {
 public:
  using Variable = std::pair<std::string, std::string>;

  Environment() = default;
  // `shell_path` is the shell's PATH. A session does not export it, yet wrappers must follow it.
  explicit Environment(std::vector<Variable> variables,
                       std::string shell_path = std::string(kDefaultSearchPath));

  std::optional<std::string_view> Get(std::string_view name) const;
  std::span<const Variable> variables() const;
  // Where commands are looked up.
  std::string_view SearchPath() const;

  Environment With(std::string_view name, std::string_view value) const;
  Environment Without(std::string_view name) const;

 private:
  struct Data {
    std::vector<Variable> variables;
    std::string shell_path;
  };

  std::shared_ptr<const Data> data_;
};

// All that a command inherits from whoever starts it.
struct Process {
  // These refer to the process, which must stay unchanged while they are in use.
  Caller AsCaller() const;

  std::vector<std::string> argv;
  Descriptors fds;
  Environment env;
  std::string cwd = "/";
  std::uint32_t umask = 022;
};

// The one way to start a command, for the shell and for wrappers alike. Thread-safe.
class Launcher {
 public:
  virtual ~Launcher() = default;

  // Finds argv[0], admits it and runs it to its end in a task of its own. Returns its status, which
  // is 126 after a refusal. If it cannot start, nothing is printed and the error is that of
  // execve(2): ENOENT (status 127 by convention), EACCES or EISDIR (126).
  virtual Result<int> Run(const Process& process) = 0;

  // The paths of every program called `name` in `search_path`, best first.
  virtual std::vector<std::string> Locate(std::string_view name, std::string_view search_path,
                                          const Files& files) = 0;

  // The spec of an in-process command, or null.
  virtual const Command* FindSpec(std::string_view name) = 0;
  // Every name that runs without a file in the workspace, sorted.
  virtual std::vector<std::string> CommandNames() = 0;

  virtual FileSystem& file_system() = 0;
  // For a command whose engine cannot be interrupted. Null where none may run.
  virtual Workers* workers() { return nullptr; }
};

}  // namespace shunt
