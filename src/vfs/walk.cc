#include "vfs/walk.h"

#include <utility>

#include "base/path.h"

namespace shunt {

bool Walker::Next() {
  CheckBudget();
  if (!std::exchange(started_, true)) {
    event_ = Examine(std::nullopt, links_ != FollowLinks::kNever);
    return true;
  }
  if (event_ == Event::kEnter) {
    if (std::exchange(pruned_, false)) {
      event_ = Event::kLeave;
      return true;
    }
    if (!Descend()) {
      event_ = Event::kUnreadable;
      return true;
    }
  }
  if (levels_.empty()) return false;
  event_ = Advance();
  return true;
}

std::string_view Walker::name() const { return BaseName(path_); }

std::string_view Walker::relative_path() const {
  if (levels_.empty()) return {};
  const std::string_view below = std::string_view(path_).substr(levels_.front().path_length);
  return below.substr(below.starts_with('/') ? 1 : 0);
}

const Result<FileInfo>& Walker::Info() {
  if (!info_) info_ = Nearby().Stat(path_, follow_);
  return *info_;
}

Result<StreamPtr> Walker::Open() {
  last_directory_.opens_listed_file = type_ == FileType::kRegular && !info_;
  Result<StreamPtr> stream = Nearby().Open(path_, kOpenReadOnce);
  last_directory_.opens_listed_file = false;
  return stream;
}

Files Walker::Nearby() {
  Caller caller = files_.caller();
  caller.last_directory = &last_directory_;
  return {files_.file_system(), caller};
}

Walker::Event Walker::Advance() {
  Level& level = levels_.back();
  path_.resize(level.path_length);
  if (level.next == level.entries.size()) return Ascend();
  const DirEntry& entry = level.entries[level.next++];
  if (!path_.ends_with('/')) path_ += '/';
  path_ += entry.name;
  return Examine(entry.type, links_ == FollowLinks::kAlways);
}

Walker::Event Walker::Examine(std::optional<FileType> listed_type, bool follow_link) {
  info_.reset();
  pruned_ = false;
  follow_ = follow_link ? Follow::kYes : Follow::kNo;
  type_ = listed_type.value_or(FileType::kRegular);
  // Only followed links can close a loop, so only then must a directory be identified.
  if (!listed_type ||
      (follow_link && (type_ == FileType::kSymlink || type_ == FileType::kDirectory))) {
    if (!Info()) {
      IoError error = Info().error();
      if (!follow_link || error.code != ENOENT) return Failed(Event::kError, std::move(error));
      follow_ = Follow::kNo;
      info_.reset();
      if (!Info()) return Failed(Event::kError, std::move(error));
    }
    type_ = Info()->type;
  }
  if (type_ != FileType::kDirectory) return Event::kFile;
  return follow_link && ClosesLoop() ? Failed(Event::kLoop, {ELOOP}) : Event::kEnter;
}

Walker::Event Walker::Failed(Event event, IoError error) {
  error_ = std::move(error);
  return event;
}

bool Walker::ClosesLoop() {
  for (const Level& level : levels_) {
    if ((*level.info)->IsSameFile(*Info())) {
      loop_length_ = level.path_length;
      return true;
    }
  }
  return false;
}

bool Walker::Descend() {
  Result<std::vector<DirEntry>> entries = files_.List(path_);
  if (!entries) {
    error_ = std::move(entries.error());
    return false;
  }
  std::size_t bytes = entries->capacity() * sizeof(DirEntry);
  for (const DirEntry& entry : *entries) bytes += entry.name.size();
  levels_.push_back(
      {*std::move(entries), 0, path_.size(), follow_, std::move(info_), MemoryCharge(bytes)});
  return true;
}

Walker::Event Walker::Ascend() {
  type_ = FileType::kDirectory;
  follow_ = levels_.back().follow;
  info_ = std::move(levels_.back().info);
  levels_.pop_back();
  return Event::kLeave;
}

}  // namespace shunt
