#pragma once

#include <memory>
#include <span>

#include "vfs/overlay/overlay.h"

namespace shunt {

// Writes an overlay's changes to what lies below. The steps come in the order below, on one thread.
// Until Switch(), the files there are untouched. An error's detail starts with the path in the
// mount.
class Transaction {
 public:
  virtual ~Transaction() = default;

  // Keeps other applies out, and removes what an interrupted one has left, where that is needed.
  virtual Expected<void> Begin() { return {}; }
  // Checks that each change can be made, and prepares it. `changes` are sorted, and last as long as
  // this does.
  virtual Expected<void> Stage(std::span<const OverlayChange> changes, bool may_change_owners) = 0;
  // Puts the new data in place, and only then removes anything. If that stops half-way, the changes
  // that are left are those of the next transaction.
  virtual Expected<void> Switch() = 0;
};

std::unique_ptr<Transaction> StartTransaction(Overlay& overlay);

// Fails if one of the paths has changed below since the changes were listed.
Expected<void> VerifyUnchanged(Backend& lower, std::span<const OverlayChange> changes);

// For implementations: the outcome, with the path before its error.
Expected<void> AtPath(std::string_view path, const Expected<void>& outcome);

}  // namespace shunt
