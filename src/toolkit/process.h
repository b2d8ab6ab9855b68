#pragma once

// What a command is started with: its words, streams, variables and directory.

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/descriptors.h"
#include "base/result.h"
#include "base/tasks/budget.h"
#include "vfs/files.h"

namespace shunt {

// In-process commands appear to live in the first two, which come first so that finding one needs
// no file operation.
inline constexpr std::string_view kDefaultSearchPath = "/usr/bin:/bin:/usr/local/bin";

// Exported variables. Immutable, so a copy is cheap.
class Environment {
 public:
  using Variable = std::pair<std::string, std::string>;

  Environment() = default;
  // `shell_path` is the shell's PATH, which wrappers follow even if it is not exported. The first
  // `from_login` variables are exported only because a login would have done so.
  explicit Environment(std::vector<Variable> variables,
                       std::string shell_path = std::string(kDefaultSearchPath),
                       std::size_t from_login = 0);

  std::optional<std::string_view> Get(std::string_view name) const;
  std::span<const Variable> variables() const;
  // Without those from the login, for a policy, and for a machine that has a login of its own.
  std::span<const Variable> given() const;
  std::size_t from_login() const;
  // Where commands are looked up.
  std::string_view SearchPath() const;

  Environment With(std::string_view name, std::string_view value) const;
  Environment Without(std::string_view name) const;
  // With `_`, as a shell gives it to the program at `path`. It counts as from the login.
  Environment ForProgram(std::string path) const;

 private:
  struct Data {
    std::vector<Variable> variables;
    std::string shell_path;
    std::size_t from_login;
    MemoryCharge charge;
  };

  // Few programs look at all their variables, so the list with `_` is made only for those.
  struct Program {
    explicit Program(std::string file) : path(std::move(file)) {}

    std::string path;
    std::once_flag listed;
    std::vector<Variable> variables;
  };

  std::span<const Variable> Exported() const;
  std::vector<Variable> CopyVariables() const;

  std::shared_ptr<const Data> data_;
  std::shared_ptr<Program> program_;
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
  // These two are not inherited.
  std::optional<std::string> alias;  // What the program is told that its name is.
  std::string script;                // The file whose #! line led to it.
};

}  // namespace shunt
