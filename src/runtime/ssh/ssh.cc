// Runs commands on another machine, through the host's ssh program.
#include <unistd.h>

#include <array>

#include "base/processes/child.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "runtime/remote/far_side.h"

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

Child::Options ClientOptions(const SshOptions& options, const std::string& script) {
  Child::Options client{.argv = {"/usr/bin/env", "ssh"}};
  if (!options.agent_socket.empty())
    client.argv.insert(client.argv.begin() + 1, "SSH_AUTH_SOCK=" + options.agent_socket);
  if (!options.config_file.empty())
    client.argv.insert(client.argv.end(), {"-F", options.config_file});
  for (const char* setting : kSettings) client.argv.insert(client.argv.end(), {"-o", setting});
  client.argv.insert(client.argv.end(), {"--", options.host, "exec /bin/sh -c '" + script + "'"});
  for (char** variable = environ; *variable != nullptr; ++variable) {
    client.env.emplace_back(*variable);
  }
  return client;
}

class Client final : public remote::Transport {
 public:
  Client(const SshOptions& options, const std::string& script) : host_(options.host) {
    Expected<std::unique_ptr<Child>> child = Child::Start(ClientOptions(options, script));
    if (!child) throw Unreachable{"cannot start ssh: " + child.error().Message()};
    child_ = *std::move(child);
  }

  int fd() const override { return child_->socket(); }

  std::optional<std::string_view> Receive() override {
    const std::size_t count = child_->Read(buffer_);
    if (count == 0) return std::nullopt;
    return std::string_view(buffer_.data(), count);
  }

  std::string ExplainEnd() override {
    const ChildExit exit = child_->Finish();
    std::vector<std::string> lines;
    for (const std::string_view line : Split(exit.errors, '\n')) {
      const std::string_view text = TrimSpace(line);
      if (!text.empty() && !text.starts_with("@@")) lines.push_back(ToValidUtf8(text));
    }
    if (lines.empty()) return fmt::format("ssh to '{}' has ended", host_);
    return fmt::format("ssh to '{}' failed: {}", host_, Join(lines, " "));
  }

 private:
  const std::string host_;
  std::unique_ptr<Child> child_;
  std::array<char, 128 << 10> buffer_;
};

class Ssh final : public Runtime {
 public:
  Ssh(const SshOptions& options, remote::Options common)
      : far_side_(fmt::format("host '{}'", options.host), std::move(common),
                  [options](const std::string& script) {
                    return std::make_unique<Client>(options, script);
                  }) {}

  std::vector<std::string> DefaultCaptures() const override { return {"@external"}; }
  bool has_own_files() const override { return true; }

  int Run(Context& ctx, const Call& call) override {
    return far_side_.Run(Connect(), ctx, ctx.process.argv, call.for_policy);
  }

  int RunLine(Context& ctx, std::string_view line, const Call& /*call*/) override {
    return far_side_.Run(Connect(), ctx, remote::ShellWords(line), false);
  }

  Expected<std::string> Probe() override {
    try {
      Connect();
      return far_side_.name() + " answers, and the helper runs there";
    } catch (const Unreachable& failure) {
      return Fail("{}", failure.cause);
    }
  }

 private:
  std::shared_ptr<remote::Link> Connect() {
    const auto link = far_side_.Connect();
    if (!link) throw Unreachable{link.error().message};
    return *link;
  }

  remote::FarSide far_side_;
};

}  // namespace

RuntimeType SshRuntimeType() {
  using Kind = SettingKey::Kind;
  const auto make = [](const Settings& settings,
                       const RuntimeSetup& setup) -> Expected<RuntimePtr> {
    remote::Options common = SHUNT_TRY(remote::Options::Read(settings, setup, /*can_mount=*/false));
    const SshOptions options{TextOf(settings, "host"), TextOf(settings, "config_file"),
                             TextOf(settings, "agent_socket")};
    return std::make_shared<Ssh>(options, std::move(common));
  };
  return {"ssh",
          remote::Options::KeysWith({{"host", Kind::kName, /*is_required=*/true},
                                     {"config_file", Kind::kFile},
                                     {"agent_socket", Kind::kName}}),
          make};
}

}  // namespace shunt::runtime
