#include "workspace/session/file_access.h"

#include "base/tasks/task.h"
#include "base/text/path.h"
#include "commands/files/canonical.h"
#include "vfs/walk.h"
#include "workspace/session/file_search.h"

namespace shunt::workspace {
namespace {

FileStatus ToFileStatus(const FileInfo& info) {
  using Kind = FileStatus::Kind;
  constexpr double kNanosecond = 1e-9;
  const Kind other = info.is_directory() ? Kind::kDirectory : Kind::kOther;
  return {info.is_regular() ? Kind::kFile : other, info.size, info.mode,
          static_cast<double>(info.modified.seconds) + (info.modified.nanoseconds * kNanosecond)};
}

// Nobody could end a call's wait for the other end of a pipe.
OpenMode WithoutPipes(OpenMode mode) {
  mode.pipes = OpenMode::Pipes::kRefuse;
  return mode;
}

}  // namespace

Expected<void> FileAccessAdapter::PerformOn(std::string_view name, std::string_view path,
                                            const Operation& operation) {
  const Expected<void> done = path.contains('\0') ? Fail(EINVAL) : Perform(name, path, operation);
  return Within(path, done);
}

template <typename T>
Expected<T> FileAccessAdapter::Obtain(std::string_view name, std::string_view path,
                                      const std::function<Expected<T>(const Files&)>& operation) {
  T value;
  SHUNT_TRY(PerformOn(name, path, [&](const Files& files) -> Expected<void> {
    value = SHUNT_TRY(operation(files));
    return {};
  }));
  return value;
}

Expected<std::string> FileAccessAdapter::Read(std::string_view path) {
  return Obtain<std::string>("read", path, [&](const Files& files) {
    return files.ReadFile(path, WithoutPipes(kOpenRead));
  });
}

Expected<void> FileAccessAdapter::Write(std::string_view path, std::string_view bytes) {
  return PerformOn("write", path, [&](const Files& files) {
    return files.WriteFile(path, bytes, WithoutPipes(kOpenWrite));
  });
}

Expected<FileStatus> FileAccessAdapter::Stat(std::string_view path) {
  return ToFileStatus(SHUNT_TRY(
      Obtain<FileInfo>("stat", path, [&](const Files& files) { return files.Stat(path); })));
}

Expected<std::vector<std::string>> FileAccessAdapter::List(std::string_view path) {
  std::vector<std::string> names;
  SHUNT_TRY(PerformOn("list", path, [&](const Files& files) -> Expected<void> {
    for (DirEntry& entry : SHUNT_TRY(files.List(path))) names.push_back(std::move(entry.name));
    return {};
  }));
  return names;
}

Expected<std::vector<DirectoryEntry>> FileAccessAdapter::Scan(std::string_view path) {
  std::vector<DirectoryEntry> entries;
  SHUNT_TRY(PerformOn("list", path, [&](const Files& files) -> Expected<void> {
    for (DirEntry& entry : SHUNT_TRY(files.List(path))) {
      CheckBudget();
      const FileInfo info =
          files.Stat(JoinPath(path, entry.name)).value_or(FileInfo{.type = entry.type});
      entries.push_back(
          {std::move(entry.name), ToFileStatus(info), entry.type == FileType::kSymlink});
    }
    return {};
  }));
  return entries;
}

Expected<std::string> FileAccessAdapter::RealPath(std::string_view path) {
  return Obtain<std::string>("stat", path, [&](const Files& files) {
    return commands::Canonicalize(files, path, commands::MustExist::kNone);
  });
}

Expected<Page<FoundPath>> FileAccessAdapter::Glob(std::string_view path, const FileQuery& query) {
  return Obtain<Page<FoundPath>>("glob", path,
                                 [&](const Files& files) { return FindPaths(files, path, query); });
}

Expected<Page<FoundText>> FileAccessAdapter::Search(std::string_view path, const TextQuery& text,
                                                    const FileQuery& query) {
  return Obtain<Page<FoundText>>(
      "search", path, [&](const Files& files) { return FindText(files, path, text, query); });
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

Expected<void> FileAccessAdapter::RemoveTree(std::string_view path) {
  return PerformOn("remove", path, [&](const Files& files) -> Expected<void> {
    // As rm refuses them. With a last slash, a link would stand for its target.
    const std::string_view root = WithoutTrailingSlashes(path);
    if (root == "/" || BaseName(root) == "." || BaseName(root) == "..") return Fail(EINVAL);
    for (Walker walk(files, root); walk.Next();) {
      switch (walk.event()) {
        case Walker::Event::kFile: SHUNT_TRY(files.RemoveFile(walk.path())); break;
        case Walker::Event::kLeave: SHUNT_TRY(files.RemoveDirectory(walk.path())); break;
        case Walker::Event::kEnter: break;
        default: return std::unexpected(walk.error());
      }
    }
    return {};
  });
}

Expected<void> FileAccessAdapter::Rename(std::string_view from, std::string_view to) {
  return PerformOn("rename", from, [&](const Files& files) {
    return to.contains('\0') ? Fail(EINVAL) : files.Rename(from, to);
  });
}

}  // namespace shunt::workspace
