#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "vfs/file_system.h"

namespace shunt {

// A filesystem together with its caller. Cheap to copy; it owns neither. Any task may use a copy.
class Files {
 public:
  Files(FileSystem& file_system, Caller caller) : fs_(&file_system), caller_(caller) {}

  Expected<FileInfo> Stat(std::string_view path, Follow follow = Follow::kYes) const {
    return fs_->Stat(caller_, path, follow);
  }
  Expected<StreamPtr> Open(std::string_view path, OpenMode mode = kOpenRead) const {
    return fs_->Open(caller_, path, mode);
  }
  Expected<std::vector<DirEntry>> List(std::string_view path) const {
    return fs_->List(caller_, path);
  }
  Expected<std::string> ReadLink(std::string_view path) const {
    return fs_->ReadLink(caller_, path);
  }
  Expected<std::string> RealPath(std::string_view path) const {
    return fs_->RealPath(caller_, path);
  }
  Expected<void> Access(std::string_view path, Permission wanted) const {
    return fs_->Access(caller_, path, wanted);
  }
  Expected<void> MakeDirectory(std::string_view path, std::uint32_t mode = 0777) const {
    return fs_->MakeDirectory(caller_, path, mode);
  }
  Expected<void> MakePipe(std::string_view path, std::uint32_t mode = 0666) const {
    return fs_->MakePipe(caller_, path, mode);
  }
  Expected<void> RemoveFile(std::string_view path) const { return fs_->RemoveFile(caller_, path); }
  Expected<void> RemoveDirectory(std::string_view path) const {
    return fs_->RemoveDirectory(caller_, path);
  }
  Expected<void> Rename(std::string_view from, std::string_view to) const {
    return fs_->Rename(caller_, from, to);
  }
  Expected<void> Link(std::string_view from, std::string_view to) const {
    return fs_->Link(caller_, from, to);
  }
  Expected<void> Symlink(std::string_view target, std::string_view path) const {
    return fs_->Symlink(caller_, target, path);
  }
  Expected<void> SetAttributes(std::string_view path, const Attributes& attributes,
                               Follow follow = Follow::kYes) const {
    return fs_->SetAttributes(caller_, path, attributes, follow);
  }

  // Whole files. These two return read and write errors instead of throwing them.
  Expected<std::string> ReadFile(std::string_view path, OpenMode mode = kOpenRead) const;
  Expected<void> WriteFile(std::string_view path, std::string_view bytes,
                           OpenMode mode = kOpenWrite) const;
  // With every missing parent. An existing directory is no error.
  Expected<void> MakeDirectories(std::string_view path) const;

  bool IsDirectory(std::string_view path) const;
  // Whether it is one of the workspace's own, and not the system's.
  bool HasDirectory(std::string_view path) const;

  Files Within(Surroundings& surroundings) const {
    Files files = *this;
    files.caller_.surroundings = &surroundings;
    return files;
  }

  Files During(Burst& burst) const {
    Files files = *this;
    files.caller_.burst = &burst;
    return files;
  }

  const Caller& caller() const { return caller_; }
  FileSystem& file_system() const { return *fs_; }

 private:
  FileSystem* fs_;
  Caller caller_;
};

}  // namespace shunt
