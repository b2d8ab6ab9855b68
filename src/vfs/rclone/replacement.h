#pragma once

// Replacing a file so that a failure keeps the old one. rclone alone does not see to that: on
// WebDAV it removes the file after a failed upload, and everywhere before a move.

#include <memory>
#include <string>

#include "vfs/disk/disk_account.h"
#include "vfs/rclone/daemon.h"

namespace shunt::rclone {

// A file as rclone names it.
struct Place {
  std::string fs;
  std::string path;
};

// With `is_atomic`, the store itself keeps the old file until the new one is whole.
Expected<void> Replace(Daemon& daemon, store::ObjectStore& store, const Place& source,
                       const store::Target& target, bool is_atomic);

// Collects the content in a temporary file of the host, which counts against `disk`. `send` gets
// that file, and returns the new version.
std::unique_ptr<store::Upload> Spool(std::shared_ptr<DiskAccount> disk,
                                     std::function<Expected<std::string>(const Place&)> send);

}  // namespace shunt::rclone
