#include "runtime/sandbox/layout.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>

#include "base/path.h"
#include "base/text.h"
#include "runtime/sandbox/protocol.h"

namespace shunt::runtime::sandbox {
namespace {

constexpr std::array kSystemFolders{"/usr",   "/bin",   "/sbin",   "/lib",
                                    "/lib32", "/lib64", "/libx32", "/etc"};
constexpr const char* kWorkerInside = "/dev/.shunt";

std::string FindBubblewrap() {
  const char* const search_path = std::getenv("PATH");
  for (const std::string_view folder :
       Split(search_path != nullptr ? search_path : kDefaultSearchPath, ':')) {
    std::string path = JoinPath(folder, "bwrap");
    if (IsAbsolute(path) && access(path.c_str(), X_OK) == 0) return path;
  }
  throw Unreachable{"bwrap is not in PATH. Install bubblewrap 0.8 or later"};
}

// Empty if it is no link.
std::string ReadHostLink(const char* path) {
  std::array<char, PATH_MAX> target{};
  return readlink(path, target.data(), target.size() - 1) > 0 ? target.data() : "";
}

class Planner {
 public:
  explicit Planner(const SandboxOptions& options) : options_(options) {}

  Layout Plan(const std::string& worker) && {
    const std::string id = std::to_string(kUserId);
    Add({FindBubblewrap(), "--unshare-all", "--unshare-user", "--disable-userns", "--uid", id,
         "--gid", id, "--hostname", std::string(kHostName), "--seccomp", std::to_string(kFilterFd),
         "--chdir", "/"});
    if (options_.mounts_workspace) {
      Add({"--bind", kStagedView, "/"});
    } else {
      Add({"--bind", kStagedTmp, "/tmp"});
    }
    AddSystem(worker);
    std::vector<std::string> host_paths = options_.host_paths;
    std::ranges::sort(host_paths);  // A folder comes before those in it.
    for (const std::string& path : host_paths) AddHostPath(path);
    if (!options_.mounts_workspace) Add({"--remount-ro", "/"});
    Add({kWorkerInside, "enter"});

    const Limits& limits = CurrentLimits();
    std::vector<std::string> argv{worker, "supervise", std::to_string(limits.memory),
                                  std::to_string(limits.jobs),
                                  options_.mounts_workspace ? "mount" : "none"};
    argv.insert(argv.end(), sources_.begin(), sources_.end());
    argv.emplace_back("--");
    argv.insert(argv.end(), bubblewrap_.begin(), bubblewrap_.end());
    return {std::move(argv), std::move(shadows_)};
  }

 private:
  void Add(std::initializer_list<std::string> words) {
    bubblewrap_.insert(bubblewrap_.end(), words);
  }

  std::string Stage(const std::string& source) {
    sources_.push_back(source);
    return JoinPath(kStage, std::to_string(sources_.size() - 1));
  }

  void AddSystem(const std::string& worker) {
    for (const char* folder : kSystemFolders) {
      if (access(folder, F_OK) != 0) continue;
      const std::string link = ReadHostLink(folder);
      shadows_.push_back({folder, link});
      if (link.empty()) {
        Add({"--ro-bind", folder, folder});
      } else if (!options_.mounts_workspace) {
        Add({"--symlink", link, folder});
      }
    }
    shadows_.insert(shadows_.end(), {{"/proc"}, {"/dev"}});
    Add({"--ro-bind", kStagedUsers, "/etc/passwd", "--ro-bind", kStagedGroups, "/etc/group"});
    Add({"--proc", "/proc", "--dev", "/dev", "--bind", kStagedShm, "/dev/shm"});
    Add({"--ro-bind", Stage(worker), kWorkerInside, "--remount-ro", "/dev"});
  }

  void AddHostPath(const std::string& path) {
    const auto covers = [&](const fuse::Shadow& shadow) { return IsWithin(path, shadow.path); };
    if (std::ranges::any_of(shadows_, covers)) return;
    shadows_.push_back({path});
    Add({"--ro-bind", Stage(path), path});
  }

  const SandboxOptions& options_;
  std::vector<std::string> sources_;
  std::vector<std::string> bubblewrap_;
  std::vector<fuse::Shadow> shadows_;
};

// The programs of host paths come ahead of the system's, and behind what the session put first.
std::string SearchPathFor(const SandboxOptions& options, std::string_view session_path) {
  std::vector<std::string> folders;
  for (const std::string_view folder : Split(session_path, ':')) folders.emplace_back(folder);
  auto place = std::ranges::find(folders, "/usr/bin");
  for (const std::string& path : options.host_paths) {
    std::string programs = JoinPath(path, "bin");
    if (access(programs.c_str(), X_OK) == 0) place = folders.insert(place, std::move(programs)) + 1;
  }
  return Join(folders, ":");
}

}  // namespace

Layout PlanLayout(const SandboxOptions& options, const std::string& worker) {
  return Planner(options).Plan(worker);
}

std::vector<std::string> PlanVariables(const SandboxOptions& options, const Environment& env) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kDefaults{
      {{"HOME", "/"}, {"LANG", "C.UTF-8"}, {"TZ", "UTC"}}};
  Environment whole = env.With("PATH", SearchPathFor(options, env.SearchPath()));
  for (const auto& [name, value] : kDefaults) {
    if (!whole.Get(name)) whole = whole.With(name, value);
  }
  std::vector<std::string> variables;
  for (const auto& [name, value] : whole.variables()) {
    variables.push_back(fmt::format("{}={}", name, value));
  }
  return variables;
}

}  // namespace shunt::runtime::sandbox
