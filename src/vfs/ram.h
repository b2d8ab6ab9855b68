#pragma once

#include <memory>

#include "vfs/backend.h"
#include "vfs/storage.h"

namespace shunt {

class RamBackend : public Backend {
 public:
  // An independent copy, in constant time. All that it holds is charged to `storage`.
  virtual std::shared_ptr<RamBackend> Fork(std::shared_ptr<StorageAccount> storage) = 0;
};

// An empty directory.
std::shared_ptr<RamBackend> MakeRamBackend(const std::shared_ptr<StorageAccount>& storage);

}  // namespace shunt
