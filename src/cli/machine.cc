#include "cli/machine.h"

#include <span>

#include "base/text/text.h"

namespace shunt::cli {
namespace {

using Level = Finding::Level;

struct Trial {
  const char* subject;
  const char* line;  // It prints what it has found.
  Level level_of_failure;
};

// The tools that load a library or start a worker when they are first used.
constexpr Trial kTools[] = {
    {"jq", "jq -n empty && jq --version", Level::kError},
    {"curl, wget", "curl --version | sed -n '1s/.*libcurl/libcurl/p' | cut -d ' ' -f 1,2",
     Level::kError},
    {"archives",
     "cd /tmp; : >a; tar cJf b a && tar tf b >&2 && tar --zstd -cf c a && tar tf c >&2 && echo tar "
     "and zip, with xz and zstd",
     Level::kError},
    {"file", "echo a | file - >&2 && echo has its database of types", Level::kError},
    {"bc, checksums", "bc <<<1 >&2 && sha256sum </dev/null >&2 && echo have GMP and OpenSSL",
     Level::kError},
    {"time zones", "[ $(TZ=Asia/Tokyo date +%z) = +0900 ] && echo are there", Level::kError},
};
constexpr Trial kPrograms[] = {
    {"git", "git --version", Level::kWarning},
    {"node", "node --version", Level::kWarning},
};

void Try(const Workspace& workspace, std::span<const Trial> trials,
         std::vector<Finding>& findings) {
  for (const Trial& trial : trials) {
    const LineResult result = workspace.Run(std::string("set -o pipefail; ") + trial.line);
    const bool works = result.exit_code == 0;
    findings.push_back(
        {works ? Level::kOk : trial.level_of_failure, trial.subject,
         std::string(Split(TrimSpace(works ? result.out : result.err), '\n').back())});
  }
}

}  // namespace

std::vector<Finding> CheckTools() {
  std::vector<Finding> findings;
  Try(Workspace::Create({}).value(), kTools, findings);
  return findings;
}

std::vector<Finding> CheckMachine() {
  const Workspace workspace = Workspace::Create({.mode = Mode::kExec}).value();
  std::vector<Finding> findings = workspace.Check();
  Try(workspace, kPrograms, findings);
  Try(workspace, kTools, findings);
  return findings;
}

}  // namespace shunt::cli
