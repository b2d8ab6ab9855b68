#pragma once

// The backend of /.bash_history.

#include "vfs/backend.h"

namespace shunt {

// For /.bash_history: one read-only file, whose text comes from each view's HistorySource. It holds
// no state.
BackendPtr MakeHistoryBackend();

}  // namespace shunt
