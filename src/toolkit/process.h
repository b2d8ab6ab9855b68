#pragma once

// What a command is started with: its words, streams, variables and directory.

#include <cstdint>
#include <memory>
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
    MemoryCharge charge;
  };

  std::vector<Variable> CopyVariables() const;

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

}  // namespace shunt
