#include "base/processes/worker_path.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <vector>

#include "base/processes/unreachable.h"
#include "base/text/path.h"
#include "base/text/text.h"

namespace shunt {
namespace {

// The library or program that holds this code.
std::string OwnFile() {
  Dl_info ignored{};
  link_map* own = nullptr;
  dladdr1(reinterpret_cast<void*>(&OwnFile), &ignored, reinterpret_cast<void**>(&own),
          RTLD_DL_LINKMAP);
  std::array<char, PATH_MAX> path{};
  const bool is_library = own != nullptr && *own->l_name != '\0';
  return realpath(is_library ? own->l_name : "/proc/self/exe", path.data()) != nullptr ? path.data()
                                                                                       : "/";
}

const std::vector<std::string>& UsualFolders() {
  static const std::vector kFolders = [] {
    const std::string file = OwnFile();
    return std::vector{JoinPath(DirName(file), "libexec/shunt"),
                       JoinPath(DirName(DirName(file)), "libexec/shunt")};
  }();
  return kFolders;
}

Expected<std::string> FindIn(const std::vector<std::string>& folders, std::string_view name) {
  for (const std::string& folder : folders) {
    std::string path = JoinPath(folder, name);
    if (access(path.c_str(), R_OK) == 0) return path;
  }
  return Fail(ENOENT,
              fmt::format("the worker file '{}' is not in {}", name, Join(folders, " or ")));
}

}  // namespace

Expected<std::string> FindBundledFile(std::string_view name) {
  return FindIn(UsualFolders(), name);
}

std::string FindWorkerFile(const std::string& directory, std::string_view name) {
  Expected<std::string> path =
      directory.empty() ? FindBundledFile(name) : FindIn({directory}, name);
  if (!path) throw Unreachable{path.error().message};
  return *std::move(path);
}

}  // namespace shunt
