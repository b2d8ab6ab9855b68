#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "vfs/files.h"
#include "vfs/listings_ahead.h"

namespace shunt {

// For walks of many roots in turn, each of which may be too small to share out: has other cores
// list the next roots, as far as several lie in one directory, as a glob's do. One task uses it.
class TreesAhead {
 public:
  // The walks ask about every file.
  TreesAhead(const Files& files, std::span<const std::string> roots)
      : files_(files), roots_(roots) {}

  ListingsAhead& listings() { return listings_; }
  // Null unless it has been listed ahead. If so, `held` is that directory. Nothing is admitted.
  std::shared_ptr<WalkListing> Take(std::string_view root, std::optional<Directory>& held);

 private:
  // Roots that follow one another, and have one parent.
  struct Siblings {
    std::size_t first;
    std::size_t end;
    std::optional<Directory> parent;  // None unless it is held.
    std::shared_ptr<WalkListing> names;
  };

  Siblings SiblingsFrom(std::size_t first) const;

  const Files& files_;
  const std::span<const std::string> roots_;
  std::size_t next_ = 0;
  std::deque<Siblings> groups_;  // That of the present root, and the next few.
  ListingsAhead listings_{files_.caller()};
};

}  // namespace shunt
