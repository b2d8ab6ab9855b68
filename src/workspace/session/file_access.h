#pragma once

#include <functional>

#include "shunt/file_access.h"
#include "vfs/files.h"

namespace shunt::workspace {

// The public file calls, over whatever files a subclass provides.
class FileAccessAdapter : public FileAccess {
 public:
  Expected<std::string> Read(std::string_view path) final;
  Expected<void> Write(std::string_view path, std::string_view bytes) final;
  Expected<FileStatus> Stat(std::string_view path) final;
  Expected<std::vector<std::string>> List(std::string_view path) final;
  Expected<void> MakeDirectory(std::string_view path) final;
  Expected<void> Remove(std::string_view path) final;
  Expected<void> RemoveTree(std::string_view path) final;
  Expected<void> Rename(std::string_view from, std::string_view to) final;
  Expected<std::string> RealPath(std::string_view path) final;
  Expected<std::vector<DirectoryEntry>> Scan(std::string_view path) final;
  Expected<Page<FoundPath>> Glob(std::string_view path, const FileQuery& query) final;
  Expected<Page<FoundText>> Search(std::string_view path, const TextQuery& text,
                                   const FileQuery& query) final;

 protected:
  using Operation = std::function<Expected<void>(const Files&)>;

  // Runs `operation`, which is the call `name` on `path`, and lets no exception out.
  virtual Expected<void> Perform(std::string_view name, std::string_view path,
                                 const Operation& operation) = 0;

 private:
  Expected<void> PerformOn(std::string_view name, std::string_view path,
                           const Operation& operation);
  template <typename T>
  Expected<T> Obtain(std::string_view name, std::string_view path,
                     const std::function<Expected<T>(const Files&)>& operation);
};

}  // namespace shunt::workspace
