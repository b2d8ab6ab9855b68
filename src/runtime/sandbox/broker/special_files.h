#pragma once

#include <map>
#include <string>

#include "base/io/unique_fd.h"
#include "base/tasks/charge.h"
#include "vfs/files.h"

namespace shunt::runtime::sandbox {

struct SpecialFile {
  FileType type;
  std::uint64_t number;  // It stays when the file is renamed.
  UniqueFd pipe;         // Neither end of one, but a way to open both.
  std::uint64_t opens = 0;
  Charge descriptor{Resource::kDescriptors, 1};
};

// The named pipes and sockets of one command. The workspace has no such types, so an empty file
// holds each name until the command ends.
class SpecialFiles {
 public:
  explicit SpecialFiles(const Files& files) : files_(files) {}
  ~SpecialFiles();

  bool empty() const { return by_path_.empty(); }
  SpecialFile& Add(const std::string& path, FileType type);
  SpecialFile* Find(std::string_view path);
  void Renamed(std::string_view from, std::string_view to);
  void Removed(const std::string& path) { by_path_.erase(path); }

 private:
  const Files files_;
  std::map<std::string, SpecialFile, std::less<>> by_path_;
  std::uint64_t made_ = 0;
};

}  // namespace shunt::runtime::sandbox
