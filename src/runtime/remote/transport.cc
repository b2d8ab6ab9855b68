#include "runtime/remote/transport.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/utsname.h>

#include <array>

#include "base/io/unique_fd.h"
#include "base/processes/unreachable.h"
#include "base/random_id.h"
#include "base/result.h"
#include "base/tasks/wait.h"
#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt::runtime::remote {
namespace {

constexpr std::chrono::seconds kPatience{30};
constexpr std::size_t kMostNoise = 64 << 10;

// It keeps its state in the positional parameters, since commands inherit its variables. Running an
// empty file finds out whether a folder is mounted noexec.
constexpr const char* kScript =
    R"sh(say() {{ echo "{token} $*"; }}; )sh"
    R"sh(set -- "$(uname -sm 2>/dev/null)"; )sh"
    R"sh([ "${{1:-{system}}}" = "{system}" ] || {{ say "it is built for {system}, not $1"; exit; }}; )sh"
    R"sh(usable() {{ mkdir -m 700 "$1" || return; )sh"
    R"sh(true >"$1/shunt-helper" && chmod 700 "$1/shunt-helper" && "$1/shunt-helper" && return; )sh"
    R"sh(rm -r "$1"; false; }}; )sh"
    R"sh(set -- "${{TMPDIR:-/tmp}}" /tmp /var/tmp /dev/shm "${{HOME:-/}}"; )sh"
    R"sh(until usable "$1/.shunt-{token}" 2>/dev/null; do shift; )sh"
    R"sh([ $# = 0 ] && {{ say "no folder there is both writable and executable"; exit; }}; done; )sh"
    R"sh(set -- "$1/.shunt-{token}"; say send; )sh"
    R"sh(if head -c {size} >"$1/shunt-helper" && [ $(wc -c <"$1/shunt-helper") = {size} ] && )sh"
    R"sh("$1/shunt-helper"; then say ready; exec "$1/shunt-helper" "$1"; fi; )sh"
    R"sh(rm -r "$1"; say "it could not be stored or started there")sh";

std::string ReadProgram(const std::string& path) {
  const UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string program;
  std::array<char, 64 << 10> buffer;
  while (file) {
    const ssize_t count = read(file.get(), buffer.data(), buffer.size());
    if (count == 0) return program;
    if (count < 0) break;
    program.append(buffer.data(), count);
  }
  throw Unreachable{fmt::format("cannot read {}: {}", path, ErrorText(errno))};
}

// What the script says next. A login shell's own output is passed over.
std::string Listen(Transport& transport, const std::string& token) {
  const Deadline until = After(kPatience);
  std::string heard;
  while (heard.size() < kMostNoise) {
    if (!transport.HasBuffered() && !WaitForFd(transport.fd(), POLLIN, until)) {
      throw Unreachable{fmt::format("no answer came within {} seconds", kPatience.count())};
    }
    const std::optional<std::string_view> bytes = transport.Receive();
    if (!bytes) break;
    const std::size_t start = heard.append(*bytes).find(token + ' ');
    if (const std::size_t end = heard.find('\n', start); end != std::string::npos) {
      return ToValidUtf8(std::string_view(heard).substr(0, end).substr(start + token.size() + 1));
    }
  }
  const std::string cause = transport.ExplainEnd();
  throw Unreachable{!cause.empty() ? cause
                                   : "cannot start /bin/sh there: " +
                                         ToValidUtf8(TrimSpace(heard).substr(0, 500))};
}

// If it fails, the script's next words say why.
void Upload(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0) {
      bytes.remove_prefix(sent);
    } else if (errno != EAGAIN || !WaitForFd(socket, POLLOUT, After(kPatience))) {
      return;
    }
  }
}

}  // namespace

Expected<std::unique_ptr<Transport>> StartHelper(const Dialer& dial,
                                                 const std::string& helper_path) {
  const std::string program = ReadProgram(helper_path);
  const std::string token = RandomHex(8);
  utsname host{};
  uname(&host);
  std::unique_ptr<Transport> transport = dial(
      fmt::format(fmt::runtime(kScript), fmt::arg("token", token), fmt::arg("size", program.size()),
                  fmt::arg("system", fmt::format("{} {}", host.sysname, host.machine))));
  std::string answer = Listen(*transport, token);
  if (answer == "send") {
    Upload(transport->fd(), program);
    answer = Listen(*transport, token);
  }
  if (answer != "ready") return Fail("{}", answer);
  return transport;
}

}  // namespace shunt::runtime::remote
