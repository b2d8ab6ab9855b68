#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/formats/archives.h"
#include "vfs/files.h"

namespace shunt::commands {

bool HasDotDot(std::string_view name);

// A directory that members are extracted into. Whatever their names, and whatever links lie on the
// way, nothing outside it is made, changed or linked to.
class ExtractionRoot {
 public:
  struct Options {
    bool exact_modes = false;  // Else the umask applies.
    bool sets_times = true;
  };

  // `root` is absolute and free of links.
  ExtractionRoot(const Files& files, std::string root, Options options)
      : files_(files), root_(std::move(root)), options_(options) {}

  // What is at a member's name now.
  Expected<FileInfo> Existing(std::string_view name) const;
  // Makes the member, in place of anything but a full directory. A read error of the archive is
  // thrown as a StreamError.
  Expected<void> Extract(const ArchiveMember& member, ArchiveReader& archive);
  // Gives the directories their modes and times, which would have hindered or not outlasted that.
  void Finish();

 private:
  struct Directory {
    std::string path;
    Attributes attributes;
  };

  // The path for `name`, with the links in its parents resolved.
  Expected<std::string> Resolve(std::string_view name, bool makes_parents) const;
  Expected<void> Clear(const std::string& path) const;
  Expected<void> MakeDirectory(std::string path, const Attributes& attributes);
  Expected<void> MakeHardLink(std::string_view original, const std::string& path) const;
  Expected<bool> MakeFile(const std::string& path, std::uint32_t mode,
                          ArchiveReader& archive) const;

  const Files files_;
  const std::string root_;
  const Options options_;
  std::vector<Directory> directories_;
  MemoryCharge charge_;
};

// Copies the rest of the current member, or only reads it. Throws StreamError.
void CopyMember(ArchiveReader& archive, Output* out);

}  // namespace shunt::commands
