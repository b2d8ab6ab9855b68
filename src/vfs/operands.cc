#include "vfs/operands.h"

namespace shunt {

const Directory* Operands::Enter(std::string_view& path) {
  constexpr std::size_t kFew = 4;
  // So that a change to the path is soon noticed.
  constexpr std::chrono::milliseconds kLongestHold{2};
  if (++uses_ <= kFew || path.empty() || path.ends_with('/') || path.contains('\0')) return nullptr;
  const std::string_view parent = path.substr(0, path.rfind('/') + 1);
  if (parent != last_parent_) {
    last_parent_ = parent;
    held_.reset();
    return nullptr;
  }
  if (held_ == nullptr || Clock::now() > held_until_) {
    held_ = std::make_unique<Directory>(
        files_.file_system().OpenDirectory(files_.caller(), last_parent_));
    held_until_ = After(kLongestHold);
  }
  path.remove_prefix(parent.size());
  return held_.get();
}

Expected<FileInfo> Operands::Stat(std::string_view path, Follow follow) {
  std::string_view name = path;
  const Directory* const parent = Enter(name);
  return parent != nullptr ? parent->Stat(files_.caller(), name, follow)
                           : files_.Stat(path, follow);
}

Expected<std::vector<DirEntry>> Operands::List(std::string_view path) {
  std::string_view name = path;
  const Directory* const parent = Enter(name);
  std::optional<Directory> inner;
  auto entries = parent != nullptr ? parent->Enter(files_.caller(), name, inner) : std::nullopt;
  return entries ? *std::move(entries) : files_.List(path);
}

Expected<StreamPtr> Operands::Open(std::string_view path) {
  std::string_view name = path;
  const Directory* const parent = Enter(name);
  if (parent != nullptr && parent->HasReadable(name))
    return parent->OpenToRead(files_.caller(), name, kOpenReadOnce);
  // It may be a pipe, through which another command tells of a change.
  held_.reset();
  return files_.Open(path);
}

}  // namespace shunt
