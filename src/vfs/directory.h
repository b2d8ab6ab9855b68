#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "vfs/backend.h"
#include "vfs/gate.h"
#include "vfs/lazy_directory.h"

namespace shunt {

// A directory of a session's files that is held open, so that each name in it costs one step and
// not a whole path. Operations are admitted as by their whole paths. Like a descriptor, it stays
// with the directory if that is moved. One task uses it, and its FileSystem must outlive it.
class Directory {
 public:
  // What a view has found out about a directory whose backend can hold it open.
  struct Held {
    std::string real_path;
    Gate* gate;  // It may be null.
    std::shared_ptr<BackendDirectory> handle;
    bool is_read_only;
  };

  // `path` is as typed. Without `held`, each operation takes the whole path.
  Directory(FileSystem& files, std::string path, Held held = {})
      : files_(&files), path_(std::move(path)), held_(std::move(held)) {}

  // For these, the caller's directory and surroundings are those that it was opened with.
  // `known` is what the handle has said, if it has been asked already.
  Expected<FileInfo> Stat(const Caller& caller, std::string_view name, Follow follow,
                          const Expected<FileInfo>* known = nullptr) const;
  // These two are for a name that was listed as a regular file. `opened` stands for what the
  // handle gives, if that is asked at another time.
  Expected<StreamPtr> OpenToRead(const Caller& caller, std::string_view name, OpenMode mode,
                                 StreamPtr opened = nullptr) const;
  Expected<void> SetAttributes(const Caller& caller, std::string_view name,
                               const Attributes& attributes) const;
  // Lists the directory `name`, and gives it as `inner`. None if only the whole path can tell.
  std::optional<Expected<std::vector<DirEntry>>> Enter(const Caller& caller, std::string_view name,
                                                       std::optional<Directory>& inner) const;
  // The same before its turn, in any thread. None also if it might be refused, or has far more than
  // `most` entries. Nobody is asked.
  std::optional<std::vector<DirEntry>> EnterEarly(const Caller& caller, std::string_view name,
                                                  std::size_t most,
                                                  std::optional<Directory>& inner) const;
  // The directory `name`, which is opened only when it is used. None if only the whole path can
  // tell.
  std::optional<Directory> EnterLazily(const Caller& caller, std::string_view name,
                                       Listed listed) const;
  // For entries that EnterEarly() has given, when their turn comes.
  Expected<void> AdmitListing(const Caller& caller) const;
  // Whether the handle may open `name` before its turn. Nobody is asked.
  bool WouldAdmitRead(const Caller& caller, std::string_view name) const;

  // Whether its path still leads to it.
  bool IsInPlace() const { return held_.handle != nullptr && held_.handle->IsInPlace(); }
  const std::shared_ptr<BackendDirectory>& handle() const { return held_.handle; }
  bool is_held() const { return held_.handle != nullptr; }

 private:
  // Empty if only the whole path can tell what the name is.
  std::string RealPathOf(const Caller& caller, std::string_view name) const;
  Directory Inner(std::string_view name, std::string real_path,
                  std::shared_ptr<BackendDirectory> handle) const;
  Expected<std::vector<DirEntry>> ListShown(std::size_t most) const;

  FileSystem* files_;
  std::string path_;
  Held held_;
};

}  // namespace shunt
