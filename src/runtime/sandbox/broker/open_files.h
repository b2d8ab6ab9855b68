#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/tasks/charge.h"
#include "base/tasks/clock.h"
#include "runtime/sandbox/broker/file_copy.h"
#include "runtime/sandbox/broker/guests.h"
#include "vfs/files.h"

namespace shunt::runtime::sandbox {

// What a descriptor that the broker has handed over stands for.
struct OpenFile {
  Lendable* loan() const;

  std::string path;
  FileInfo info;  // When it was opened.
  bool is_removed = false;
  bool is_readable = false;
  bool is_writable = false;

  // At most one of these three is set. With none, the descriptor is of the host's own file.
  StreamPtr lender;
  std::unique_ptr<FileCopy> copy;
  // For a directory, or a file opened with O_PATH: the same descriptor as the program's. It is of
  // an empty directory with no name, and its position counts the entries that were listed.
  UniqueFd placeholder;
  std::vector<DirEntry> listing;
  MemoryCharge listing_charge;
  Charge descriptor{Resource::kDescriptors};

  std::unique_ptr<Lendable::Watch> watch;  // For a file of a disk mount.

  Deadline opened;
  int times_missed = 0;
};

// The workspace's files that one command's processes have open. The broker does not see `close`, so
// it looks now and then for what they no longer hold.
class OpenFiles {
 public:
  explicit OpenFiles(const Guests& guests) : guests_(guests) {}
  // When the line has been stopped, a RAM file keeps what was written, and a store its old object.
  ~OpenFiles();

  // `stream` is `path`, opened through `files` as `flags` say.
  Expected<UniqueFd> HandOver(const Files& files, const std::string& path, StreamPtr stream,
                              int flags);
  Expected<UniqueFd> HandOverPlaceholder(const std::string& path, const FileInfo& info);

  // For a descriptor that the command starts with. If it is a file, its name is not known.
  void Inherit(int fd);

  OpenFile* Find(HostId id);
  HostId latest() const { return latest_; }  // The last that was handed over.
  bool has_copies() const { return copies_ > 0; }
  // Corrects the size and time of a file whose copy is being written.
  void Correct(std::string_view path, FileInfo& info);
  // Stores the copies of all that lies at or below `path`.
  Expected<void> Flush(std::string_view path);
  void Renamed(std::string_view from, std::string_view to);
  void Removed(std::string_view path);

  // Lets go of what is no longer used, and charges the rest. It may end the line.
  void Tend();
  // Once the processes are gone.
  void ReleaseAll();
  // "PATH: CAUSE" for each file that could not be stored since the last call.
  std::vector<std::string> TakeFailures() { return std::exchange(failures_, {}); }

 private:
  using Table = std::map<HostId, OpenFile>;

  Expected<UniqueFd> HandOverCopy(const Files& files, const std::string& path, StreamPtr stream,
                                  int flags);
  OpenFile& Record(int fd, const std::string& path, const FileInfo& info, int flags);
  OpenFile* FindCopy(std::string_view path);
  Table::iterator Release(Table::iterator file);
  void SweepIfCrowded();
  void ReleaseRemovedFromDisk();

  static constexpr std::size_t kLeastBetweenSweeps = 48;

  const Guests& guests_;
  Table files_;
  HostId latest_{};
  std::size_t copies_ = 0;
  std::size_t next_sweep_ = kLeastBetweenSweeps;
  std::vector<std::string> failures_;
};

}  // namespace shunt::runtime::sandbox
