#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "base/tasks/budget.h"
#include "runtime/remote/protocol.h"
#include "vfs/files.h"

// A version names the state of a file: its type, mode, content and time. It comes from the content,
// since two workspaces can hold different files of one size and time.

namespace shunt::runtime::remote {

// Path to version, charged to the session.
class Manifest {
 public:
  const std::map<std::string, std::string>& versions() const { return versions_; }
  // Null if it is not listed.
  const std::string* Find(const std::string& path) const;
  void Set(const std::string& path, std::string version);
  void Erase(const std::string& path);

 private:
  std::map<std::string, std::string> versions_;
  MemoryCharge memory_;
};

// Of a regular file, a directory or a link. Anything else is ENOTSUP.
Expected<Entry> Describe(const Files& files, const std::string& path);

std::string VersionOf(const Entry& entry, std::string_view content);
Expected<std::string> ReadVersion(const Files& files, const std::string& path);
// Shows `see` each piece of the content on the way.
Expected<std::string> ReadVersion(const Entry& entry, Stream& content,
                                  const std::function<void(std::string_view)>& see);
// Whether they differ in nothing but the time.
bool HaveSameContent(std::string_view version, std::string_view other);

// All that the session may read below `folders`. Throws Unreachable.
Manifest TakeStock(const Files& files, std::span<const std::string> folders);

[[noreturn]] void FailToSync(std::string_view path, const Error& error);

}  // namespace shunt::runtime::remote
