#include "runtime/remote/transport.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include <array>
#include <map>

#include "base/io/unique_fd.h"
#include "base/processes/unreachable.h"
#include "base/processes/worker_path.h"
#include "base/random_id.h"
#include "base/result.h"
#include "base/tasks/wait.h"
#include "base/text/path.h"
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
    R"sh(case "${{1:-Linux {machine}}}" in {cases}*) say "there is none for $1"; exit;; esac; )sh"
    R"sh(usable() {{ mkdir -m 700 "$1" || return; )sh"
    R"sh(true >"$1/shunt-helper" && chmod 700 "$1/shunt-helper" && "$1/shunt-helper" && return; )sh"
    R"sh(rm -r "$1"; false; }}; )sh"
    R"sh(set -- "${{TMPDIR:-/tmp}}" /tmp /var/tmp /dev/shm "${{HOME:-/}}"; )sh"
    R"sh(until usable "$1/.shunt-{token}" 2>/dev/null; do shift; )sh"
    R"sh([ $# = 0 ] && {{ say "no folder there is both writable and executable"; exit; }}; done; )sh"
    R"sh(set -- "$1/.shunt-{token}"; say "send $(machine)"; )sh"
    R"sh(if head -c $(size) >"$1/shunt-helper" && [ $(wc -c <"$1/shunt-helper") = $(size) ] && )sh"
    R"sh("$1/shunt-helper"; then say ready; exec "$1/shunt-helper" "$1"; fi; )sh"
    R"sh(rm -r "$1"; say "it could not be stored or started there")sh";

constexpr std::array<std::string_view, 2> kMachines{"x86_64", "aarch64"};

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
                                                 const std::string& worker_directory) {
  utsname host{};
  uname(&host);
  const std::string own_helper =
      FindWorkerFile(worker_directory, fmt::format("remote-helper-{}", host.machine));
  std::map<std::string, std::string> helpers;  // By what the script says to get one.
  std::string cases;
  for (const std::string_view machine : kMachines) {
    std::string path = fmt::format("{}/remote-helper-{}", DirName(own_helper), machine);
    struct stat file{};
    if (stat(path.c_str(), &file) != 0) continue;
    cases += fmt::format(R"sh("Linux {0}") machine() {{ echo {0}; }}; size() {{ echo {1}; }};; )sh",
                         machine, file.st_size);
    helpers[fmt::format("send {}", machine)] = std::move(path);
  }
  const std::string token = RandomHex(8);
  std::unique_ptr<Transport> transport =
      dial(fmt::format(fmt::runtime(kScript), fmt::arg("token", token), fmt::arg("cases", cases),
                       fmt::arg("machine", host.machine)));
  std::string answer = Listen(*transport, token);
  if (const auto wanted = helpers.find(answer); wanted != helpers.end()) {
    Upload(transport->fd(), ReadProgram(wanted->second));
    answer = Listen(*transport, token);
  }
  if (answer != "ready") return Fail("{}", answer);
  return transport;
}

}  // namespace shunt::runtime::remote
