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
std::optional<Expected<std::vector<DirEntry>>> Directory::Enter(
    const Caller& caller, std::string_view name, std::optional<Directory>& inner) const {
  Gate* const gate = held_.gate;
  std::string path = RealPathOf(caller, name);
  std::unique_ptr<BackendDirectory> handle =
      !path.empty() && IsInPlace() ? held_.handle->Enter(name) : nullptr;
  if (handle == nullptr) return std::nullopt;
  const Expected<void> admitted = gate != nullptr
                                      ? gate->Admit(caller, FileOp::kList, path, /*probing=*/false)
                                      : Expected<void>();
  Expected<std::vector<DirEntry>> entries =
      admitted ? handle->List() : std::unexpected(admitted.error());
  if (!entries) return entries;
  if (gate != nullptr && gate->hides_paths())
    std::erase_if(*entries,
                  [&](const DirEntry& entry) { return gate->Hides(JoinPath(path, entry.name)); });
  inner.emplace(*files_, JoinPath(path_, name),
                Held{std::move(path), gate, std::move(handle), held_.is_read_only});
  return entries;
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
