#include "base/processes/worker_path.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <vector>

#include "base/processes/unreachable.h"
#include "base/text/path.h"
#include "base/text/text.h"

namespace shunt {
namespace {

void AddFoldersNear(std::string_view file, std::vector<std::string>& folders) {
  if (!IsAbsolute(file)) return;
  for (const std::string_view base : {DirName(file), DirName(DirName(file))}) {
    std::string folder = JoinPath(base, "libexec/shunt");
    if (std::ranges::find(folders, folder) == folders.end()) folders.push_back(std::move(folder));
  }
}

std::vector<std::string> UsualFolders() {
  std::vector<std::string> folders;
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&UsualFolders), &library) != 0) {
    AddFoldersNear(library.dli_fname, folders);
  }
  std::array<char, PATH_MAX> program{};
  if (readlink("/proc/self/exe", program.data(), program.size() - 1) > 0) {
    AddFoldersNear(program.data(), folders);
  }
  folders.emplace_back(SHUNT_INSTALLED_WORKERS);
  return folders;
}

}  // namespace

std::string FindWorkerFile(const std::string& directory, std::string_view name) {
  const std::vector folders = directory.empty() ? UsualFolders() : std::vector{directory};
  for (const std::string& folder : folders) {
    std::string path = JoinPath(folder, name);
    if (access(path.c_str(), R_OK) == 0) return path;
  }
  throw Unreachable{fmt::format("the worker file '{}' is not in {}", name, Join(folders, " or "))};
}

}  // namespace shunt
