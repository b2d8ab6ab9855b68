// Runs commands on another machine, through the host's ssh program.
#include <array>

#include "runtime/remote/client_program.h"
#include "runtime/remote/helper_runtime.h"
#include "runtime/runtime_types.h"

namespace shunt::runtime {
namespace {

struct SshOptions {
  std::string host;          // A destination, as ssh(1) takes it.
  std::string config_file;   // In place of the user's, if not empty.
  std::string agent_socket;  // In place of SSH_AUTH_SOCK, if not empty.
};

// No prompt could be answered. Agents' programs get neither the user's agent nor a forwarded port,
// which a shared connection would bring along.
constexpr std::array kSettings{
    "ControlMaster=no",        "ControlPath=none",      "ControlPersist=no", "BatchMode=yes",
    "ClearAllForwardings=yes", "ForwardAgent=no",       "ForwardX11=no",     "RemoteCommand=none",
    "RequestTTY=no",           "ServerAliveInterval=15"};

std::unique_ptr<remote::Transport> Dial(const SshOptions& options, const std::string& script) {
  std::vector<std::string> words{"ssh"};
  if (!options.agent_socket.empty())
    words.insert(words.begin(), "SSH_AUTH_SOCK=" + options.agent_socket);
  if (!options.config_file.empty()) words.insert(words.end(), {"-F", options.config_file});
  for (const char* setting : kSettings) words.insert(words.end(), {"-o", setting});
  words.insert(words.end(), {"--", options.host, "exec /bin/sh -c '" + script + "'"});
  return remote::StartClient(words, fmt::format("ssh to '{}'", options.host));
}

}  // namespace

RuntimeType SshRuntimeType() {
  using Kind = SettingKey::Kind;
  const auto make = [](const Settings& settings,
                       const RuntimeSetup& setup) -> Expected<RuntimePtr> {
    remote::Options common = SHUNT_TRY(remote::Options::Read(settings, setup, /*can_mount=*/false));
    const SshOptions options{TextOf(settings, "host"), TextOf(settings, "config_file"),
                             TextOf(settings, "agent_socket")};
    return std::make_shared<remote::HelperRuntime>(
        fmt::format("host '{}'", options.host), std::move(common), std::bind_front(Dial, options));
  };
  return {"ssh",
          remote::Options::KeysWith({{"host", Kind::kName, /*is_required=*/true},
                                     {"config_file", Kind::kFile},
                                     {"agent_socket", Kind::kName}}),
          make};
}

}  // namespace shunt::runtime
