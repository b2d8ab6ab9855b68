#include "runtime/sandbox/host_files.h"

#include <fcntl.h>

#include <array>
#include <climits>
#include <cstdlib>

#include "base/text/path.h"
#include "base/text/text.h"
#include "toolkit/process.h"
#include "vfs/disk/disk_file.h"

namespace shunt::runtime::sandbox {

bool ExistsOnHost(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::string RealPathOnHost(const std::string& path) {
  std::array<char, PATH_MAX> real;
  return realpath(path.c_str(), real.data()) != nullptr ? real.data() : "";
}

std::vector<std::string> ListOnHost(const std::string& directory) {
  std::vector<std::string> names;
  const UniqueFd fd(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  for (DirEntry& entry : ListDirectory(fd).value_or(std::vector<DirEntry>()))
    names.push_back(std::move(entry.name));
  return names;
}

std::string ReadHeadOnHost(const std::string& path) {
  std::array<char, 4096> head;
  const UniqueFd file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  const ssize_t size = pread(file.get(), head.data(), head.size(), 0);
  return {head.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

std::string FindOnHostPath(std::string_view name) {
  const char* const search_path = std::getenv("PATH");
  for (const std::string_view folder :
       Split(search_path != nullptr ? search_path : kDefaultSearchPath, ':')) {
    const std::string path = JoinPath(folder, name);
    if (IsAbsolute(path) && access(path.c_str(), X_OK) == 0)
      return JoinPath(RealPathOnHost(std::string(folder)), name);
  }
  return {};
}

void ShowWithLinks(const std::string& path, SystemEntries& entries) {
  constexpr int kMostLinks = 40;
  std::string done = "/";
  std::string ahead = path;
  std::string_view rest = ahead;
  for (int links = 0; links < kMostLinks;) {
    const std::string_view name = TakeComponent(rest);
    if (name.empty()) return Show(done, entries);
    const std::string next = NormalizePath(done, name);
    std::array<char, PATH_MAX> target{};
    if (readlink(next.c_str(), target.data(), target.size() - 1) <= 0) {
      done = next;
      continue;
    }
    ++links;
    entries.emplace(next, SystemEntry{SystemEntry::Kind::kLink, target.data()});
    if (IsAbsolute(target.data())) done = "/";
    rest = ahead = JoinPath(target.data(), "").append(rest);
  }
}

void Show(const std::string& path, SystemEntries& entries) {
  if (StatAt(AT_FDCWD, path.c_str()))
    entries.emplace(path, SystemEntry{SystemEntry::Kind::kChosen});
}

}  // namespace shunt::runtime::sandbox
