#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/budget.h"
#include "base/unique_fd.h"

namespace shunt {

class Backend;

// The directory in which a backend last looked up a name for one walk, so that the next name there
// costs one step. It is believed for a tick of the clock, and never for a change.
struct LastDirectory {
  bool Is(const Backend* asker, std::string_view directory) const {
    return backend == asker && tick == LatestTick() && path == directory;
  }

  void Set(const Backend* asker, std::string_view directory) {
    backend = asker;
    path = directory;
    tick = LatestTick();
  }

  const Backend* backend = nullptr;
  std::string path;
  long tick = 0;
  // The name was just listed as a regular file, and is looked up only to be opened once. So a
  // backend may skip the look, if it checks the type and the permission when it opens the file.
  bool opens_listed_file = false;
  UniqueFd fd;  // A backend uses whichever of these two it needs.
  std::uint64_t inode = 0;
};

}  // namespace shunt
