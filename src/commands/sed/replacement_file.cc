#include "commands/sed/replacement_file.h"

#include <tuple>

#include "base/tasks/cleanup.h"
#include "base/text/path.h"
#include "commands/sed/streams.h"

namespace shunt::commands::sed {

std::string BackupPath(std::string_view path, std::string_view suffix) {
  std::string backup(suffix.contains('*') ? "" : path);
  for (const char& byte : suffix) backup += byte == '*' ? path : std::string_view(&byte, 1);
  return backup;
}

ReplacementFile::ReplacementFile(const Files& files, std::string path, std::uint32_t mode)
    : files_(files), path_(std::move(path)), mode_(mode) {
  OpenMode private_file = kOpenNew;
  private_file.permissions = 0600;
  while (!out_) {
    CheckBudget();
    const auto ticks = static_cast<std::uint64_t>(Clock::now().time_since_epoch().count());
    draft_path_ = JoinPath(DirName(path_), fmt::format("sed{:06x}", ticks & 0xFFFFFF));
    if (Expected<StreamPtr> stream = files.Open(draft_path_, private_file)) {
      out_.emplace(std::move(*stream));
    } else if (stream.error().code != EEXIST) {
      DieOfIo("couldn't open temporary file " + draft_path_, stream.error());
    }
  }
}

ReplacementFile::~ReplacementFile() {
  if (draft_path_.empty()) return;
  RunCleanup([&] {
    if (!backup_path_.empty()) std::ignore = files_.Rename(backup_path_, path_);
    std::ignore = files_.RemoveFile(draft_path_);
  });
}

void ReplacementFile::Rename(const std::string& from, const std::string& to) const {
  if (const Expected<void> renamed = files_.Rename(from, to); !renamed) {
    DieOfIo("cannot rename " + from, renamed.error());
  }
}

void ReplacementFile::Commit(std::string_view backup_suffix) {
  out_->Close();
  if (const Expected<void> set = files_.SetAttributes(draft_path_, {.mode = mode_}); !set) {
    DieOfIo("preserving permissions for " + draft_path_, set.error());
  }
  if (const std::string backup = BackupPath(path_, backup_suffix); backup != path_)
    Rename(path_, backup);
  Rename(draft_path_, path_);
  draft_path_.clear();
}

}  // namespace shunt::commands::sed
