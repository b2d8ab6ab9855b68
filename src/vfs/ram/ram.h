#pragma once

// The backend that keeps its files in RAM. Thread-safe. A copy shares them until either side
// writes.

#include <memory>

#include "vfs/backend.h"
#include "vfs/ram/ram_tree.h"
#include "vfs/ram/storage.h"

namespace shunt {

class RamBackend : public Backend {
 public:
  // An independent copy of what it holds, in constant time.
  virtual RamTree Tree() = 0;
  // It rises whenever a name or a mode changes.
  virtual std::uint64_t version() const = 0;
  virtual bool IsOpenForWriting(std::string_view path) = 0;

  // Starts to tell the changes of running lines from the rest, as UnfinishedChanges describes.
  // It comes before any other use. Without it, every change counts as finished.
  virtual void TrackLines() = 0;
  virtual RamTree FinishedTree() = 0;
  virtual void RelyOn(std::string_view path) = 0;
};

// By default, an empty directory. All that `tree` holds is charged to `storage`.
std::shared_ptr<RamBackend> MakeRamBackend(const std::shared_ptr<StorageAccount>& storage,
                                           const RamTree& tree = {});

}  // namespace shunt
