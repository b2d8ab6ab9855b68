#pragma once

#include <memory>

#include "vfs/file_system.h"
#include "vfs/store/written_object.h"

namespace shunt::store {

StreamPtr OpenSource(std::unique_ptr<Source> source, const FileInfo& info, OpenMode mode);
// `path` is for messages. The size and time in `info` follow the written.
StreamPtr OpenWritten(std::shared_ptr<WrittenObject> written, std::string_view path,
                      const FileInfo& info, OpenMode mode);

// `identity` with the size and time of `object`.
FileInfo Describe(FileInfo identity, const ObjectInfo& object);

inline bool Changes(OpenMode mode) { return mode.write || mode.create || mode.truncate; }

}  // namespace shunt::store
