#include "vfs/files.h"

#include "base/io/memory_stream.h"
#include "base/text/path.h"

namespace shunt {

Expected<std::string> Files::ReadFile(std::string_view path, OpenMode mode) const {
  const StreamPtr file = SHUNT_TRY(Open(path, mode));
  return ReadWhole(*file);
}

Expected<void> Files::WriteFile(std::string_view path, std::string_view bytes,
                                OpenMode mode) const {
  const StreamPtr file = SHUNT_TRY(Open(path, mode));
  try {
    file->Write(bytes);
  } catch (const StreamError& failure) {
    return std::unexpected(failure.error);
  }
  return file->Commit();
}

Expected<void> Files::MakeDirectories(std::string_view path) const {
  if (path.empty()) return Fail(ENOENT);
  for (std::string_view rest = path; !TakeComponent(rest).empty();) {
    const std::string_view prefix = path.substr(0, path.size() - rest.size());
    if (HasDirectory(prefix)) continue;
    const Expected<void> made = MakeDirectory(prefix);
    if (made || IsDirectory(prefix)) continue;
    const bool is_parent = rest.find_first_not_of('/') != std::string_view::npos;
    return is_parent && made.error().code == EEXIST ? Fail(ENOTDIR) : made;
  }
  return {};
}

bool Files::HasDirectory(std::string_view path) const {
  const Expected<FileInfo> info = Stat(path);
  return info && info->is_directory() && !info->is_system;
}

bool Files::IsDirectory(std::string_view path) const {
  const Expected<FileInfo> info = Stat(path);
  return info && info->is_directory();
}

}  // namespace shunt
