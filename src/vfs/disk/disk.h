#pragma once

// The backend that serves a folder of the host. Thread-safe. It owns the folder's descriptor.

#include <string>

#include "vfs/backend.h"
#include "vfs/disk/disk_account.h"

namespace shunt {

class DiskBackend : public Backend {
 public:
  // The absolute path that it was opened by, which may lead elsewhere by now.
  virtual const std::string& root() const = 0;
  // An O_PATH descriptor of the directory, or of a single file's parent.
  virtual int directory() const = 0;
};

// The host's directory or regular file at `root`. No operation reaches anything outside it, even
// while the host changes it.
Expected<std::shared_ptr<DiskBackend>> MakeDiskBackend(
    const std::string& root,
    std::shared_ptr<DiskAccount> account = std::make_shared<DiskAccount>());

}  // namespace shunt
