#pragma once

// Reads git's index file, to learn what a repository tracks. Any thread may call it.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shunt {

struct GitIndexEntry {
  std::string path;    // Empty in a split index, for an entry that replaces a shared one.
  std::string staged;  // Its mode, object and flags, without the times that git only caches.
};

// The entries of a git index of version 2, 3 or 4, with SHA-1 or SHA-256. None if it is no such
// index.
std::optional<std::vector<GitIndexEntry>> ParseGitIndex(std::string_view index);

}  // namespace shunt
