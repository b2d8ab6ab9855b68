#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>

#include "base/tasks/task.h"
#include "vfs/disk/disk.h"
#include "vfs/files.h"
#include "vfs/ram/ram.h"
#include "vfs/view.h"

namespace shunt {

// The errno value of a failure, or 0.
template <typename T>
int CodeOf(const Expected<T>& result) {
  return result ? 0 : result.error().code;
}

// RAM at /, and a folder of the host at /disk and, read-only, at /frozen. A second folder of the
// host lies beside it, and is not mounted.
class VfsTest : public testing::Test {
 protected:
  static constexpr std::size_t kStorageLimit = 4 << 20;

  ~VfsTest() override { std::filesystem::remove_all(host_); }

  static std::filesystem::path MakeHostFolders() {
    std::string path = testing::TempDir() + "shunt-XXXXXX";
    const std::filesystem::path host = mkdtemp(path.data());
    std::filesystem::create_directory(host / "mounted");
    std::filesystem::create_directory(host / "outside");
    return host;
  }

  const std::filesystem::path host_ = MakeHostFolders();
  const std::shared_ptr<Budget> budget_ =
      std::make_shared<Budget>(std::make_shared<Quota>(Limits()), Limits().timeout);
  Task task_{*budget_};
  const TaskScope scope_{task_};

  const std::shared_ptr<StorageAccount> storage_ = std::make_shared<StorageAccount>(kStorageLimit);
  const std::shared_ptr<RamBackend> ram_ = MakeRamBackend(storage_);
  const std::shared_ptr<DiskBackend> disk_ = MakeDiskBackend(host_ / "mounted").value();
  const MountTable mounts_{{{"/", ram_}, {"/disk", disk_}, {"/frozen", disk_, true}}};
  View view_{mounts_};
  const Files files_{view_, {}};
};

}  // namespace shunt
