#include "cli/init.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/io/unique_fd.h"
#include "base/result.h"
#include "base/text/json_string.h"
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

constexpr std::string_view kUsualRuntimes = R"(
runtimes:
  - {name: sandbox, when: fits}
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

std::string_view HostSetting(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

// As a YAML string. A secret is only named, and so is an address that may hold a password.
std::string SpellSetting(const char* name, bool is_secret = false) {
  const std::string_view value = HostSetting(name);
  return is_secret || value.find_first_of("@?$") != std::string_view::npos
             ? fmt::format(R"("${{{}}}")", name)
             : JsonString(value);
}

// An MCP client passes on none of these variables, so the file must have what they say.
std::string SuggestStore() {
  struct Setting {
    const char* key;
    const char* variable;
    bool is_secret = false;
  };
  std::string lines;
  for (const auto& [key, variable, is_secret] :
       {Setting{"endpoint_url", "AWS_ENDPOINT_URL_S3"},
        {"endpoint_url", "AWS_ENDPOINT_URL"},
        {"region", "AWS_REGION"},
        {"region", "AWS_DEFAULT_REGION"},
        {"aws_access_key_id", "AWS_ACCESS_KEY_ID", true},
        {"aws_secret_access_key", "AWS_SECRET_ACCESS_KEY", true},
        {"aws_session_token", "AWS_SESSION_TOKEN", true}}) {
    const std::string start = fmt::format("  #     {}: ", key);
    if (!HostSetting(variable).empty() && !lines.contains(start))
      lines += start + SpellSetting(variable, is_secret) + '\n';
  }
  if (lines.empty()) return "";
  return "  # The store that your variables name. Give shunt the keys with --env-file.\n"
         "  # /s3:\n  #   vfs: s3\n  #   mode: read\n  #   config:\n  #     bucket: my-bucket\n" +
         lines;
}

std::string SuggestRuntimes() {
  std::string lines;
  if (!HostSetting("DOCKER_HOST").empty())
    lines += fmt::format(
        "  # - {{name: docker, captures: [make], config: {{container: my-container, host: {}}}}}\n",
        SpellSetting("DOCKER_HOST"));
  if (!HostSetting("SSH_AUTH_SOCK").empty())
    lines += fmt::format(
        "  # - {{name: ssh, captures: [make], config: {{host: my-host, agent_socket: {}}}}}\n",
        SpellSetting("SSH_AUTH_SOCK"));
  return lines.empty()
             ? ""
             : "  # What your variables name, which an MCP client would not pass on.\n" + lines;
}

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
  const std::string remote = SuggestRuntimes();
  const std::string_view runtimes = has_environment  ? kEnvironment
                                    : remote.empty() ? ""
                                                     : kUsualRuntimes;
  const std::string text =
      fmt::format("# yaml-language-server: $schema={}\n{}{}{}{}{}", kSchemaName, kStart,
                  SuggestStore(), runtimes, remote, kRules);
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
