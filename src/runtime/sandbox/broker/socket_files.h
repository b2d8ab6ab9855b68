#pragma once

#include <map>
#include <string>

#include "vfs/files.h"

namespace shunt::runtime::sandbox {

// The named sockets of one command. The workspace has no such type, so an empty file holds each
// name until the command ends. A socket's number stays when its file is renamed.
class SocketFiles {
 public:
  explicit SocketFiles(const Files& files) : files_(files) {}
  ~SocketFiles();

  bool empty() const { return by_path_.empty(); }
  std::uint64_t Add(const std::string& path) { return by_path_[path] = ++made_; }
  std::optional<std::uint64_t> Find(std::string_view path) const;
  void Renamed(std::string_view from, std::string_view to);
  void Removed(const std::string& path) { by_path_.erase(path); }

 private:
  const Files files_;
  std::map<std::string, std::uint64_t, std::less<>> by_path_;
  std::uint64_t made_ = 0;
};

}  // namespace shunt::runtime::sandbox
