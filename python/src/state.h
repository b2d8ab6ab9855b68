#pragma once

#include "interpreter.h"
#include "shunt/workspace.h"

// Overlays, snapshots and forks, and mounts that Python serves.

namespace shunt::python {

void BindState(nb::class_<Owned<Workspace>>& workspace);

// `id` is called with an operation's name, a path and bytes. It answers an errno value and a
// result.
std::shared_ptr<FileStore> MakeStore(CallbackId id);

}  // namespace shunt::python
