#include "vfs/operands.h"

#include <algorithm>

#include "base/text/path.h"
#include "vfs/operands_ahead.h"

namespace shunt {

OpenMode Operands::ModeFor(bool is_early) const {
  OpenMode mode = kOpenReadOnce;
  mode.sight = is_early && sight_ == OpenMode::Sight::kWhole ? OpenMode::Sight::kUnsure : sight_;
  return mode;
}

Operands::Parent Operands::HoldParent(std::string_view path, Holding holding) {
  constexpr std::size_t kFew = 4;
  if ((++uses_ <= kFew && holding == Holding::kShared) || path.empty() || path.ends_with('/') ||
      path.contains('\0'))
    return nullptr;
  const std::string_view parent = path.substr(0, path.size() - NameOf(path).size());
  if (lease_.Renew()) held_.clear();
  const bool is_shared = parent == last_parent_;
  const bool is_scattered = !is_shared && uses_of_parent_ <= kFew && uses_ > kFew;
  uses_of_parent_ = is_shared ? uses_of_parent_ + 1 : 1;
  const std::string neighbor = is_shared ? "" : std::exchange(last_parent_, parent);
  if (std::optional<Parent> known = FindHeld(parent)) return *std::move(known);
  if (!is_shared && holding == Holding::kShared) return nullptr;
  if (Parent near = is_scattered ? EnterFromAbove(parent, neighbor) : nullptr) return near;
  return Keep(parent, files_.file_system().OpenDirectory(files_.caller(), last_parent_));
}

// From the directory that it shares with `neighbor`. Whichever thread uses it takes the steps.
Operands::Parent Operands::EnterFromAbove(std::string_view path, std::string_view neighbor) {
  const std::string_view common(path.begin(), std::ranges::mismatch(path, neighbor).in1);
  std::string_view reached = common.substr(0, common.rfind('/') + 1);
  // Each step keeps the directories above it open.
  constexpr std::ptrdiff_t kDeepest = 16;
  if (std::ranges::count(path, '/') > kDeepest) return nullptr;
  const std::optional<Parent> known = FindHeld(reached);
  Parent directory =
      known ? *known : Keep(reached, files_.file_system().OpenDirectory(files_.caller(), reached));
  while (directory != nullptr && reached.size() < path.size()) {
    const std::size_t slash = path.find('/', reached.size());
    std::optional<Directory> inner =
        directory->handle()->is_worth_sharing()
            ? directory->EnterLazily(files_.caller(), path.substr(0, slash).substr(reached.size()),
                                     Listed::kNo)
            : std::nullopt;
    reached = path.substr(0, slash + 1);
    directory = inner ? Keep(reached, *std::move(inner)) : nullptr;
  }
  return directory;
}

std::optional<Operands::Parent> Operands::FindHeld(std::string_view path) {
  const auto known = std::ranges::find(held_, path, &decltype(held_)::value_type::first);
  if (known == held_.end()) return std::nullopt;
  std::rotate(known, known + 1, held_.end());
  return held_.back().second;
}

Operands::Parent Operands::Keep(std::string_view path, Directory directory) {
  constexpr std::size_t kMostHeld = 6;
  if (held_.size() == kMostHeld) held_.erase(held_.begin());
  Parent held = directory.is_held() ? std::make_shared<Directory>(std::move(directory)) : nullptr;
  return held_.emplace_back(path, std::move(held)).second;
}

Operands::Found Operands::Find(std::string_view path, Holding holding) {
  last_found_ = {};
  if (std::optional<Found> known = ahead_ != nullptr ? ahead_->Take(path) : std::nullopt)
    return *std::move(known);
  Found found{HoldParent(path, holding)};
  if (found.parent != nullptr) found.info = found.parent->handle()->Stat(NameOf(path));
  return found;
}

Operands::Found Operands::FindAgain(std::string_view path) {
  return last_found_.is_regular() && path == last_path_ ? std::exchange(last_found_, {})
                                                        : Find(path);
}

Expected<FileInfo> Operands::Stat(std::string_view path, Follow follow) {
  last_found_ = Find(path);
  if (last_found_.parent == nullptr) return files_.Stat(path, follow);
  last_path_ = path;
  return last_found_.parent->Stat(files_.caller(), NameOf(path), follow, &last_found_.info);
}

Expected<std::vector<DirEntry>> Operands::List(std::string_view path) {
  if (std::optional<Found> known = ahead_ != nullptr ? ahead_->Take(path) : std::nullopt;
      known && known->listed) {
    SHUNT_TRY(known->listed->AdmitListing(files_.caller()));
    return std::move(known->entries);
  }
  const Parent parent = HoldParent(path, Holding::kShared);
  std::optional<Directory> inner;
  auto entries =
      parent != nullptr ? parent->Enter(files_.caller(), NameOf(path), inner) : std::nullopt;
  if (inner) Keep(JoinPath(path, ""), *std::move(inner));
  return entries ? *std::move(entries) : files_.List(path);
}

Expected<StreamPtr> Operands::Open(std::string_view path) {
  Found found = FindAgain(path);
  const OpenMode mode = ModeFor(/*is_early=*/false);
  if (found.is_regular() && Permits(*found.info, Permission::kRead))
    return found.parent->OpenToRead(files_.caller(), NameOf(path), mode, std::move(found.stream));
  Expected<StreamPtr> stream = files_.Open(path, mode);
  // It may be a pipe, through which another command tells of a change.
  if (stream && !(*stream)->is_local_file() && !(found.info && found.info->is_directory()))
    Forget();
  return stream;
}

void Operands::Forget() {
  held_.clear();
  if (ahead_ != nullptr) ahead_->Drop();
}

StreamPtr Operands::OpenEarly(std::string_view path, std::uint64_t most_size) {
  Found found = Find(path, Holding::kAny);
  const std::string_view name = NameOf(path);
  if (!found.is_regular() || found.info->size > most_size ||
      !found.parent->WouldAdmitRead(files_.caller(), name))
    return nullptr;
  const OpenMode mode = ModeFor(/*is_early=*/true);
  if (found.stream == nullptr)
    found.stream = found.parent->handle()->OpenToRead(name, mode).value_or(nullptr);
  if (found.stream == nullptr) return nullptr;
  return found.parent->OpenToRead(files_.caller(), name, mode, found.stream).value_or(nullptr);
}

Expected<void> Operands::SetAttributes(std::string_view path, const Attributes& attributes,
                                       Follow follow) {
  const Found found = std::exchange(last_found_, {});
  if (found.is_regular() && path == last_path_)
    return found.parent->SetAttributes(files_.caller(), NameOf(path), attributes);
  // It may close a directory that leads to later operands.
  if (attributes.mode) Forget();
  return files_.SetAttributes(path, attributes, follow);
}

}  // namespace shunt
