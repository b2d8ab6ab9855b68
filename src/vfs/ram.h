#pragma once

#include <memory>

#include "vfs/backend.h"
#include "vfs/ram_tree.h"
#include "vfs/storage.h"

namespace shunt {

class RamBackend : public Backend {
 public:
  // An independent copy of what it holds, in constant time.
  virtual RamTree Tree() = 0;
};

// By default, an empty directory. All that `tree` holds is charged to `storage`.
std::shared_ptr<RamBackend> MakeRamBackend(const std::shared_ptr<StorageAccount>& storage,
                                           const RamTree& tree = {});

}  // namespace shunt
