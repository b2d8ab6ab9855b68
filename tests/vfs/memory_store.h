#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "base/text/path.h"
#include "shunt/file_access.h"

namespace shunt {

// A mount such as a user would write.
class MemoryStore : public FileStore {
 public:
  Expected<std::string> Read(std::string_view path) override {
    const std::lock_guard lock(mutex_);
    return files_.at(std::string(path)).value();
  }

  Expected<FileStatus> Stat(std::string_view path) override {
    const std::lock_guard lock(mutex_);
    const auto found = files_.find(std::string(path));
    if (found == files_.end()) return std::unexpected(Error{{}, ENOENT});
    if (!found->second) return FileStatus{FileStatus::Kind::kDirectory};
    return FileStatus{.size = found->second->size()};
  }

  Expected<std::vector<std::string>> List(std::string_view path) override {
    const std::lock_guard lock(mutex_);
    std::vector<std::string> names;
    for (const auto& [name, content] : files_) {
      if (DirName(name) == path) names.emplace_back(BaseName(name));
    }
    return names;
  }

  Expected<void> Write(std::string_view path, std::string_view bytes) override {
    return Set(path, std::string(bytes));
  }

  Expected<void> MakeDirectory(std::string_view path) override { return Set(path, std::nullopt); }

  Expected<void> Remove(std::string_view path) override {
    const std::lock_guard lock(mutex_);
    files_.erase(std::string(path));
    return {};
  }

 private:
  Expected<void> Set(std::string_view path, std::optional<std::string> content) {
    const std::lock_guard lock(mutex_);
    files_[std::string(path)] = std::move(content);
    return {};
  }

  std::mutex mutex_;
  std::map<std::string, std::optional<std::string>> files_;  // A directory has no content.
};

}  // namespace shunt
