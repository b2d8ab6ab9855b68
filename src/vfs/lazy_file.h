#pragma once

#include <memory>
#include <string>

#include "vfs/backend.h"

namespace shunt {

// As BackendDirectory::OpenToRead(), but a small file is read and closed at once, on this core.
Expected<StreamPtr> OpenAndCopyIfSmall(BackendDirectory& directory, std::string_view name,
                                       OpenMode mode);

// The same, done by whichever thread first uses the stream. A failure to open is one to read.
StreamPtr OpenLazily(std::shared_ptr<BackendDirectory> directory, std::string name, OpenMode mode);

}  // namespace shunt
