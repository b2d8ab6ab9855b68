#include "vfs/directory.h"

#include "base/text/path.h"
#include "vfs/resolve.h"

namespace shunt {

std::string Directory::RealPathOf(const Caller& caller, std::string_view name) const {
  if (!is_held() || name.empty() || name == "." || name == ".." ||
      path_.size() + name.size() >= kLongestPath)
    return {};
  std::string path = JoinPath(held_.real_path, name);
  const bool is_covered =
      (held_.gate != nullptr && held_.gate->hides_paths() && held_.gate->Hides(path)) ||
      (caller.surroundings != nullptr && caller.surroundings->Above(path) != nullptr);
  return is_covered ? std::string() : path;
}

Expected<FileInfo> Directory::Stat(const Caller& caller, std::string_view name, Follow follow,
                                   const Expected<FileInfo>* known) const {
  std::string path = RealPathOf(caller, name);
  const Expected<FileInfo> info = path.empty()       ? Fail(ENOENT)
                                  : known != nullptr ? *known
                                                     : held_.handle->Stat(name);
  // A directory's count of links must leave out the hidden ones.
  if (!info || (info->is_symlink() && follow == Follow::kYes) ||
      (info->is_directory() && held_.gate != nullptr && held_.gate->hides_paths()))
    return files_->Stat(caller, JoinPath(path_, name), follow);
  if (held_.gate != nullptr)
    SHUNT_TRY(held_.gate->Admit(caller, FileOp::kStat, path, /*probing=*/false));
  if (caller.reached != nullptr) caller.reached->push_back(std::move(path));
  return info;
}

// No mount lies below a directory that is held.
Directory Directory::Inner(std::string_view name, std::string real_path,
                           std::shared_ptr<BackendDirectory> handle) const {
  return {*files_,
          JoinPath(path_, name),
          {std::move(real_path), held_.gate, std::move(handle), held_.is_read_only}};
}

Expected<void> Directory::AdmitListing(const Caller& caller) const {
  if (held_.gate == nullptr) return {};
  return held_.gate->Admit(caller, FileOp::kList, held_.real_path, /*probing=*/false);
}

Expected<std::vector<DirEntry>> Directory::ListShown(std::size_t most) const {
  Expected<std::vector<DirEntry>> entries = held_.handle->List(most);
  if (entries && held_.gate != nullptr && held_.gate->hides_paths()) {
    std::erase_if(*entries, [this](const DirEntry& entry) {
      return held_.gate->Hides(JoinPath(held_.real_path, entry.name));
    });
  }
  return entries;
}

std::optional<Expected<std::vector<DirEntry>>> Directory::Enter(
    const Caller& caller, std::string_view name, std::optional<Directory>& inner) const {
  std::string path = RealPathOf(caller, name);
  std::unique_ptr<BackendDirectory> handle =
      !path.empty() && IsInPlace() ? held_.handle->Enter(name) : nullptr;
  if (handle == nullptr) return std::nullopt;
  Directory entered = Inner(name, std::move(path), std::move(handle));
  const Expected<void> admitted = entered.AdmitListing(caller);
  Expected<std::vector<DirEntry>> entries =
      admitted ? entered.ListShown(SIZE_MAX) : std::unexpected(admitted.error());
  if (entries) inner = std::move(entered);
  return entries;
}

std::optional<std::vector<DirEntry>> Directory::EnterEarly(const Caller& caller,
                                                           std::string_view name, std::size_t most,
                                                           std::optional<Directory>& inner) const {
  std::string path = RealPathOf(caller, name);
  if (path.empty() || (held_.gate != nullptr && !held_.gate->WouldAdmitRead(caller, path)))
    return std::nullopt;
  std::unique_ptr<BackendDirectory> handle = held_.handle->Enter(name);
  if (handle == nullptr) return std::nullopt;
  inner = Inner(name, std::move(path), std::move(handle));
  Expected<std::vector<DirEntry>> entries = inner->ListShown(most);
  return entries ? std::optional(*std::move(entries)) : std::nullopt;
}

std::optional<Directory> Directory::EnterLazily(const Caller& caller, std::string_view name,
                                                Listed listed) const {
  std::string path = RealPathOf(caller, name);
  if (path.empty()) return std::nullopt;
  return Inner(name, std::move(path), shunt::EnterLazily(held_.handle, name, listed));
}

bool Directory::WouldAdmitRead(const Caller& caller, std::string_view name) const {
  const std::string path = RealPathOf(caller, name);
  return !path.empty() && (held_.gate == nullptr || held_.gate->WouldAdmitRead(caller, path));
}

Expected<StreamPtr> Directory::OpenToRead(const Caller& caller, std::string_view name,
                                          OpenMode mode, StreamPtr opened) const {
  if (const std::string path = RealPathOf(caller, name); !path.empty()) {
    if (held_.gate != nullptr) {
      SHUNT_TRY(held_.gate->Admit(caller, FileOp::kRead, path, /*probing=*/false));
      if (StreamPtr other = held_.gate->Substitute(caller, path)) return other;
    }
    if (opened != nullptr) return opened;
    // If it is no longer what was listed, the whole path tells what it has become.
    if (Expected<StreamPtr> stream = held_.handle->OpenToRead(name, mode)) return stream;
  }
  return files_->Open(caller, JoinPath(path_, name), mode);
}

Expected<void> Directory::SetAttributes(const Caller& caller, std::string_view name,
                                        const Attributes& attributes) const {
  constexpr FileOp kOp = FileOp::kSetAttributes;
  const std::string path = RealPathOf(caller, name);
  if (!path.empty() && !held_.is_read_only && held_.handle->can_set_attributes()) {
    if (held_.gate != nullptr) SHUNT_TRY(held_.gate->Admit(caller, kOp, path, /*probing=*/false));
    if (held_.handle->SetAttributes(name, attributes)) {
      if (held_.gate != nullptr) held_.gate->Changed(kOp, path);
      return {};
    }
  }
  return files_->SetAttributes(caller, JoinPath(path_, name), attributes, Follow::kYes);
}

}  // namespace shunt
