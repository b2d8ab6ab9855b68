#include "workspace/session/file_access.h"

#include <fmt/core.h>

namespace shunt::workspace {

Expected<void> FileAccessAdapter::PerformOn(std::string_view name, std::string_view path,
                                            const Operation& operation) {
  const Expected<void> done = path.contains('\0') ? Fail(EINVAL) : Perform(name, path, operation);
  return Within(path, done);
}

Expected<std::string> FileAccessAdapter::Read(std::string_view path) {
  std::string bytes;
  SHUNT_TRY(PerformOn("read", path, [&](const Files& files) -> Expected<void> {
    bytes = SHUNT_TRY(files.ReadFile(path));
    return {};
  }));
  return bytes;
}

Expected<void> FileAccessAdapter::Write(std::string_view path, std::string_view bytes) {
  return PerformOn("write", path, [&](const Files& files) { return files.WriteFile(path, bytes); });
}

Expected<FileStatus> FileAccessAdapter::Stat(std::string_view path) {
  using Kind = FileStatus::Kind;
  constexpr double kNanosecond = 1e-9;
  FileInfo info;
  SHUNT_TRY(PerformOn("stat", path, [&](const Files& files) -> Expected<void> {
    info = SHUNT_TRY(files.Stat(path));
    return {};
  }));
  const Kind other = info.is_directory() ? Kind::kDirectory : Kind::kOther;
  return FileStatus{
      info.is_regular() ? Kind::kFile : other, info.size, info.mode,
      static_cast<double>(info.modified.seconds) + (info.modified.nanoseconds * kNanosecond)};
}

Expected<std::vector<std::string>> FileAccessAdapter::List(std::string_view path) {
  std::vector<std::string> names;
  SHUNT_TRY(PerformOn("list", path, [&](const Files& files) -> Expected<void> {
    for (DirEntry& entry : SHUNT_TRY(files.List(path))) names.push_back(std::move(entry.name));
    return {};
  }));
  return names;
}

Expected<void> FileAccessAdapter::MakeDirectory(std::string_view path) {
  return PerformOn("mkdir", path, [&](const Files& files) { return files.MakeDirectories(path); });
}

Expected<void> FileAccessAdapter::Remove(std::string_view path) {
  return PerformOn("remove", path, [&](const Files& files) {
    const Expected<FileInfo> info = files.Stat(path, Follow::kNo);
    return info && info->is_directory() ? files.RemoveDirectory(path) : files.RemoveFile(path);
  });
}

}  // namespace shunt::workspace
