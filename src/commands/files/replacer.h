#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "commands/files/targets.h"
#include "vfs/walk.h"

namespace shunt::commands {

// The options of cp, of which mv has some.
struct CopyArgs : TargetArgs {
  enum class Overwrite : std::uint8_t { kAlways, kAsk, kNever };
  enum class Make : std::uint8_t { kCopy, kHardLink, kSymlink };

  Overwrite overwrite = Overwrite::kAlways;
  Make make = Make::kCopy;
  std::optional<FollowLinks> follow;
  std::optional<bool> preserve_mode;  // If false, not even a new file takes the source's.
  bool preserve_times = false;
  bool preserve_links = false;
  bool attributes_only = false;
  bool force = false;
  bool moving = false;
  bool one_file_system = false;
  bool parents = false;
  bool recursive = false;
  bool remove_destination = false;
  bool strip_slashes = false;
  bool update = false;
};

// One file on its way to a new name.
struct Transfer {
  // As "'a' -> 'b' (backup: 'b~')".
  std::string Describe() const;

  std::string source;
  std::string target;
  FileInfo info;  // Of the source.
  bool is_operand = false;
  bool is_in_new_directory = false;  // So nothing is at the target.
  std::optional<FileInfo> existing;  // What is at the target.
  std::string backup;                // Where that has gone, if anywhere.
};

using FileIdentity = std::pair<std::uint64_t, std::uint64_t>;

inline FileIdentity IdentityOf(const FileInfo& info) { return {info.device, info.inode}; }

// Decides for cp and mv whether a file may take the place of what is at its target.
class Replacer {
 public:
  enum class Verdict : std::uint8_t { kProceed, kSkip, kFailed };

  Replacer(Context& ctx, const CopyArgs& args);

  // Fills in `existing`, asks, and makes the backup. It reports a failure.
  Verdict Prepare(Transfer& transfer);
  // Notes a success, so that a later operand does not overwrite it. Undoes the backup otherwise.
  bool Conclude(const Transfer& transfer, bool succeeded);

 private:
  bool WritesThroughLink(const Transfer& transfer) const;
  bool WouldDestroySource(const Transfer& transfer) const;
  bool Declines(const Transfer& transfer);
  bool TypesFit(const Transfer& transfer);
  bool BackUp(Transfer& transfer);

  Context& ctx_;
  const CopyArgs& args_;
  const Backups backups_;
  std::set<std::string> created_;
};

}  // namespace shunt::commands
