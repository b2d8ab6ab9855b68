#pragma once

// The host's software as a read-only backend, for real programs.

#include <cstdint>
#include <map>
#include <string>

#include "vfs/backend.h"

namespace shunt {

// What becomes of one absolute path of the host, with all below it.
struct SystemEntry {
  enum class Kind : std::uint8_t {
    kPackaged,  // Shown as far as any user of the host may read it.
    kChosen,    // Shown as far as shunt may read it.
    kMasked,    // Left out of a folder that is shown.
    kText,      // A file that holds `text`.
    kLink,      // A link to `text`.
  };

  Kind kind;
  std::string text;
};

using SystemEntries = std::map<std::string, SystemEntry, std::less<>>;

// These parts of the host, read-only, as a backend for a mount at "/". The directories on the way
// to them are passages: they exist, but tell nothing of the host's.
BackendPtr MakeSystemFiles(const SystemEntries& entries);

}  // namespace shunt
