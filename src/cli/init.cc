#include "cli/init.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/io/unique_fd.h"
#include "base/result.h"
#include "base/text/path.h"
#include "cli/host_io.h"
#include "shunt/config.h"

namespace shunt::cli {
namespace {

constexpr std::string_view kSchemaName = "shunt.schema.json";

constexpr std::string_view kStart =
    R"(# What an agent sees and may do. `shunt check` tries this file.

mode: exec                # It may run programs, such as git and Python.

mounts:
  # This folder. The agent's changes stay in shunt until you review and apply them.
  /repo: {vfs: overlay, config: {root: .}}
)";

constexpr std::string_view kEnvironment = R"(
runtimes:
  # python3 is the project's own, with its packages.
  - {name: sandbox, when: fits, config: {python: ./.venv/bin/python}}
  - monty
  - quickjs
)";

constexpr std::string_view kRules = R"(
profile: careful
profiles:
  careful:
    paths:
      # If git tracks one of these, the agent loses the repository's .git too.
      hide: ["*.env", .env.local, ".env.*.local", .netrc, .pypirc, .git-credentials, id_rsa, id_ecdsa, id_ed25519]
    commands:
      ask:
        - {reason: it publishes the work, commands: [git push]}

# There is no network until you allow some hosts.
# network:
#   allow: [github.com, api.github.com]
#   ask: ["*"]

# The agent can use a secret in requests to its hosts, and never sees it.
# secrets:
#   GITHUB_TOKEN: {value: "${GITHUB_TOKEN}", hosts: [github.com, api.github.com]}

limits: {timeout: 10m, memory: 2GiB}
)";

bool Write(const std::string& path, std::string_view text, int flags) {
  const UniqueFd file(
      open(path.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC | flags, 0666));
  const int error = file ? WriteAll(file.get(), text) : errno;
  if (error != 0) Complain(fmt::format("cannot write {}: {}", path, ErrorText(error)));
  return error == 0;
}

}  // namespace

int WriteFirstWorkspace(const std::string& path) {
  const std::string_view folder = DirName(path);
  const bool has_environment = access(JoinPath(folder, ".venv/bin/python").c_str(), X_OK) == 0;
  const std::string text = fmt::format("# yaml-language-server: $schema={}\n{}{}{}", kSchemaName,
                                       kStart, has_environment ? kEnvironment : "", kRules);
  if (!Write(path, text, O_EXCL) ||
      !Write(JoinPath(folder, kSchemaName), WorkspaceConfig::JsonSchema(), O_TRUNC))
    return 1;
  return Print(
      fmt::format("Wrote {0}, and {1} for your editor. To try it:\n\n"
                  "  shunt -f {0} --state ~/agent.db -c 'cd /repo && echo hello > note.txt'\n"
                  "  shunt -f {0} --state ~/agent.db review\n",
                  path, kSchemaName));
}

}  // namespace shunt::cli
