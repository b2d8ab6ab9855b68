#pragma once

#include <memory>

#include "vfs/file_system.h"
#include "vfs/store/draft.h"

namespace shunt::store {

StreamPtr OpenSource(std::unique_ptr<Source> source, const FileInfo& info, OpenMode mode);
// `path` is for messages. The size and time in `info` follow the draft.
StreamPtr OpenDraft(std::shared_ptr<Draft> draft, std::string_view path, const FileInfo& info,
                    OpenMode mode);

// `identity` with the size and time of `object`.
FileInfo Describe(FileInfo identity, const ObjectInfo& object);

inline bool Changes(OpenMode mode) { return mode.write || mode.create || mode.truncate; }

}  // namespace shunt::store
