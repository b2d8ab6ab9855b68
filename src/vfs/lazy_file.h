#pragma once

#include <memory>
#include <string>

#include "vfs/backend.h"

namespace shunt {

// As BackendDirectory::OpenToRead(), done by whichever thread first uses the stream. A failure to
// open is one to read.
StreamPtr OpenLazily(std::shared_ptr<BackendDirectory> directory, std::string name, OpenMode mode);

// If `stream` is such a one: another for its file, which shares no memory with it. Else, or if that
// cannot be opened, null.
StreamPtr OpenApart(const Stream& stream);

}  // namespace shunt
