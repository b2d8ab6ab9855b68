#pragma once

// Serves a session's files to the kernel's FUSE, for a container that mounts the workspace.

#include "base/io/unique_fd.h"
#include "vfs/files.h"

namespace shunt::runtime::fuse {

struct Options {
  // Off where the host binds from the mount: it would follow such a link into its own files.
  bool reads_top_links = true;
};

// Answers the kernel's requests on `device`, a /dev/fuse descriptor that has been mounted, until
// the mount is gone. Each request is an operation on `files` in the current task, so it is admitted
// and within the budget; the kernel keeps no name or attribute of the workspace's. A Stop passes
// through, and closing `device` then fails whatever still waits on the mount.
void Serve(UniqueFd device, const Files& files, const Options& options);

}  // namespace shunt::runtime::fuse
