#include "runtime/sandbox/editable_installs.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "base/text/path.h"
#include "runtime/sandbox/host_files.h"

namespace shunt::runtime::sandbox {
namespace {

// The build back ends write a line in a .pth file, or a module that one imports.
bool MayNameProject(std::string_view name) {
  return name.ends_with(".pth") || (name.contains("editable") && name.ends_with(".py"));
}

// Also links each folder, for the environment's own Python when it is run from inside the mount.
std::string Redirect(std::string text, const Python& python, const MountedFolder& folder,
                     SystemEntries& entries) {
  const std::string root = RealPathOnHost(folder.root);
  if (root.size() <= 1 || root == folder.mount) return text;
  constexpr std::string_view kEnds = "'\"\r\n";
  for (std::size_t at = 0; (at = text.find(root, at)) != std::string::npos; ++at) {
    const std::string path = text.substr(at, text.find_first_of(kEnds, at) - at);
    const auto holds_path = [&](const auto& entry) { return IsWithin(path, entry.first); };
    if ((at > 0 && !kEnds.contains(text[at - 1])) || !IsWithin(path, root) ||
        std::ranges::any_of(python.entries, holds_path))
      continue;
    const std::string mounted = NormalizePath("/", folder.mount + '/' + path.substr(root.size()));
    text.replace(at, path.size(), mounted);
    const auto is_within_path = [&](const auto& entry) { return IsWithin(entry.first, path); };
    if (std::ranges::none_of(entries, is_within_path))
      entries[path] = {SystemEntry::Kind::kLink, mounted};
  }
  return text;
}

}  // namespace

void RedirectEditableInstalls(const Python& python, std::span<const MountedFolder> folders,
                              SystemEntries& entries) {
  if (folders.empty()) return;
  for (const std::string& packages : python.package_folders) {
    for (const std::string& name : ListOnHost(packages)) {
      if (!MayNameProject(name)) continue;
      const std::string path = JoinPath(RealPathOnHost(packages), name);
      const std::string written = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
      std::string text = written;
      for (const MountedFolder& folder : folders)
        text = Redirect(std::move(text), python, folder, entries);
      if (text != written) entries[path] = {SystemEntry::Kind::kText, std::move(text)};
    }
  }
}

}  // namespace shunt::runtime::sandbox
