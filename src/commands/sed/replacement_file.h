#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "toolkit/context.h"

namespace shunt::commands::sed {

// The new contents of a file, written beside it. The file changes only by a rename, all at once.
class ReplacementFile {
 public:
  // These die on failure.
  ReplacementFile(const Files& files, std::string path, std::uint32_t mode);
  void Commit(std::string_view backup_suffix);
  // Puts everything back, unless the draft was committed.
  ~ReplacementFile();
  ReplacementFile(const ReplacementFile&) = delete;
  ReplacementFile& operator=(const ReplacementFile&) = delete;

  Output& out() { return *out_; }

 private:
  void Rename(const std::string& from, const std::string& to) const;

  const Files& files_;
  const std::string path_;
  const std::uint32_t mode_;
  std::string draft_path_;
  std::string backup_path_;  // Once the file has moved there.
  std::optional<Output> out_;
};

// A * in `suffix` stands for `path`. Without one, the suffix is appended.
std::string BackupPath(std::string_view path, std::string_view suffix);

}  // namespace shunt::commands::sed
