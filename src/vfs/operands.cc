#include "vfs/operands.h"

#include "vfs/operands_ahead.h"

namespace shunt {
namespace {

std::string_view ParentAsTyped(std::string_view path) {
  return path.substr(0, path.rfind('/') + 1);
}

}  // namespace

Operands::Found Operands::Hold(std::string_view path) {
  if (path.empty() || path.ends_with('/') || path.contains('\0')) return {};
  const std::string_view parent = ParentAsTyped(path);
  if (lease_.Renew() || held_ == nullptr || parent != last_parent_) {
    last_parent_ = parent;
    held_ = std::make_shared<Directory>(
        files_.file_system().OpenDirectory(files_.caller(), last_parent_));
  }
  return {held_->is_held() ? held_ : nullptr, path.substr(parent.size())};
}

Operands::Found Operands::HoldIfShared(std::string_view path) {
  constexpr std::size_t kFew = 4;
  if (++uses_ <= kFew) return {};
  if (ParentAsTyped(path) == last_parent_) return Hold(path);
  last_parent_ = ParentAsTyped(path);
  held_.reset();
  return {};
}

Operands::Found Operands::Find(std::string_view path) {
  if (std::optional<Found> known = ahead_ != nullptr ? ahead_->Take(path) : std::nullopt)
    return *std::move(known);
  Found found = HoldIfShared(path);
  if (found.parent != nullptr) found.info = found.parent->handle()->Stat(found.name);
  return found;
}

Expected<FileInfo> Operands::Stat(std::string_view path, Follow follow) {
  const Found found = Find(path);
  parent_of_last_regular_ = found.is_regular() ? found.parent : nullptr;
  if (found.parent == nullptr) return files_.Stat(path, follow);
  last_regular_ = path;
  return found.parent->Stat(files_.caller(), found.name, follow, &found.info);
}

Expected<std::vector<DirEntry>> Operands::List(std::string_view path) {
  const Found found = HoldIfShared(path);
  std::optional<Directory> inner;
  auto entries = found.parent != nullptr ? found.parent->Enter(files_.caller(), found.name, inner)
                                         : std::nullopt;
  return entries ? *std::move(entries) : files_.List(path);
}

Expected<StreamPtr> Operands::Open(std::string_view path) {
  Found found = Find(path);
  if (found.is_regular() && Permits(*found.info, Permission::kRead)) {
    return found.parent->OpenToRead(files_.caller(), found.name, kOpenReadOnce,
                                    std::move(found.stream));
  }
  Expected<StreamPtr> stream = files_.Open(path);
  // It may be a pipe, through which another command tells of a change.
  if (stream && !(*stream)->is_local_file() && !(found.info && found.info->is_directory())) {
    held_.reset();
    if (ahead_ != nullptr) ahead_->Drop();
  }
  return stream;
}

Expected<void> Operands::SetAttributes(std::string_view path, const Attributes& attributes,
                                       Follow follow) {
  const std::shared_ptr<const Directory> parent = std::exchange(parent_of_last_regular_, nullptr);
  if (parent == nullptr || path != last_regular_)
    return files_.SetAttributes(path, attributes, follow);
  return parent->SetAttributes(files_.caller(), path.substr(ParentAsTyped(path).size()),
                               attributes);
}

}  // namespace shunt
