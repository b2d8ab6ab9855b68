#include "runtime/monty/held_files.h"

#include <algorithm>

#include "vfs/store/store_backend.h"

namespace shunt::runtime::monty {
namespace {

// Each holds a buffer.
constexpr std::size_t kMostHeld = 8;

}  // namespace

HeldFiles::Iterator HeldFiles::Find(const FileInfo& info) {
  return std::ranges::find_if(held_,
                              [&](const Held& held) { return held.file->Info().IsSameFile(info); });
}

Expected<void> HeldFiles::Commit(Iterator held) {
  const Held released = std::move(*held);
  held_.erase(held);
  Expected<void> committed = released.file->Commit();
  if (!committed) failures_.push_back(released.path + ": " + committed.error().Message());
  return committed;
}

Expected<void> HeldFiles::Opened(std::string_view path, StreamPtr file) {
  if (!IsReplacedWhole(file->Info())) return file->Commit();
  if (const auto same = Find(file->Info()); same != held_.end()) held_.erase(same);
  held_.push_back({std::string(path), std::move(file)});
  // Its failure is not this file's, and is reported at the end.
  if (held_.size() > kMostHeld) std::ignore = Commit(held_.begin());
  return {};
}

Expected<void> HeldFiles::Written(StreamPtr file) {
  const auto same = held_.empty() ? held_.end() : Find(file->Info());
  if (same == held_.end()) return file->Commit();
  same->file = std::move(file);
  return {};
}

Expected<void> HeldFiles::Release(const Files& files, std::string_view path) {
  if (held_.empty()) return {};
  const auto same = Find(files.Stat(path).value_or(FileInfo()));
  return same == held_.end() ? Expected<void>() : Commit(same);
}

std::vector<std::string> HeldFiles::ReleaseAll() {
  while (!held_.empty()) std::ignore = Commit(held_.begin());
  return std::exchange(failures_, {});
}

}  // namespace shunt::runtime::monty
