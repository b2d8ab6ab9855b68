#include "runtime/docker/supervisor.h"

#include <fmt/core.h>

#include "base/random_id.h"
#include "base/text/text.h"
#include "runtime/runtime.h"

namespace shunt::runtime::docker {
namespace {

constexpr char kRecordStart = '\036';
constexpr std::size_t kLongestRecord = 80;

// Takes the directory, then the command. It sets no variable that the command could see, and its
// own stderr is muted so that it does not announce a command's death by a signal.
constexpr const char* kSuperviseScript = R"sh(
exec 3>&2 2>/dev/null
shunt_report() { printf '\036%s%s\n' "$SHUNT_EXEC" "$1" >&3; }
cd -- "$1" || { shunt_report directory; exit; }
unset OLDPWD
shift
case $1 in */*) ;; *) command -v -- "$1" >/dev/null || { shunt_report program; exit; } ;; esac
shunt_report "pid $$"
(read -r go) || exit
(exec "$@" 2>&3 3>&-)
shunt_report "status $?"
shunt_report "unread $(command -p wc -c)"
)sh";

// Takes the supervisor's pid and token. A process belongs to the tree by its session, its parent or
// its environment. Each is stopped as it is found, so that none can fork its way out.
constexpr const char* kKillScript = R"sh(
root=$1 token=$2 tree=" " grew=yes
while [ "$grew" ]; do
  grew= marked=$(grep -l "SHUNT_EXEC=$token" /proc/[0-9]*/environ)
  for entry in /proc/[0-9]*; do
    pid=${entry#/proc/}
    case $tree in *" $pid "*) continue ;; esac
    read -r stat <"$entry/stat" || continue
    set -- ${stat##*) }
    case "$tree$marked" in
      *" $2 "* | *"$entry/"*) ;;
      *) [ "$pid" = "$root" ] || [ "$4" = "$root" ] || continue ;;
    esac
    kill -STOP "$pid"
    tree="$tree$pid " grew=yes
  done
done
kill -KILL $tree
)sh";

}  // namespace

Supervisor::Supervisor() : token_(RandomHex(12)), marker_(kRecordStart + token_) {}

Exec Supervisor::Start(const Container& container, std::string_view cwd,
                       std::span<const std::string> argv,
                       std::vector<std::string> variables) const {
  std::vector<std::string> words{"/bin/sh", "-c", kSuperviseScript, "sh", std::string(cwd)};
  words.insert(words.end(), argv.begin(), argv.end());
  variables.push_back("SHUNT_EXEC=" + token_);
  return container.Start(words, variables);
}

std::string Supervisor::Filter(std::string_view bytes) {
  const std::string text = std::exchange(held_, {}).append(bytes);
  std::string_view rest = text;
  std::string passed;
  while (true) {
    const std::size_t start = std::min(rest.find(kRecordStart), rest.size());
    passed += rest.substr(0, start);
    rest.remove_prefix(start);
    const std::size_t end = rest.substr(0, kLongestRecord).find('\n');
    const bool may_be_record = marker_.starts_with(rest.substr(0, marker_.size()));
    if (may_be_record && end != std::string_view::npos) {
      Note(rest.substr(marker_.size(), end - marker_.size()));
      rest.remove_prefix(end + 1);
    } else if (may_be_record && rest.size() < kLongestRecord) {
      held_ = rest;
      return passed;
    } else {
      passed += kRecordStart;
      rest.remove_prefix(1);
    }
  }
}

void Supervisor::Note(std::string_view record) {
  const std::string_view kind = record.substr(0, record.find(' '));
  const std::string_view value = TrimSpace(record.substr(kind.size()));
  if (kind == "directory") report_.refusal = Report::Refusal::kNoDirectory;
  if (kind == "program") report_.refusal = Report::Refusal::kNoProgram;
  if (kind == "pid" && !report_.pid) report_.pid = ParseInteger<int>(value);
  if (kind == "status") report_.status = ParseInteger<unsigned char>(value);
  if (kind == "unread") report_.unread = ParseInteger<std::size_t>(value);
}

void Supervisor::KillTree(const Container& container) const noexcept {
  if (!report_.pid || report_.status) return;
  TryBriefly([&] {
    Exec killer = container.Start(
        {"/bin/sh", "-c", kKillScript, "sh", std::to_string(*report_.pid), token_}, {});
    killer.input().FinishSending();
    while (killer.NextOutput()) {
    }
  });
}

}  // namespace shunt::runtime::docker
