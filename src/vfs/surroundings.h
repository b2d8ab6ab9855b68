#pragma once

#include <cstddef>
#include <string_view>

#include "vfs/mount_table.h"

namespace shunt {

// Files beside the workspace's own, which real programs need: the host's software, /proc and /dev.
// Rules and hooks do not govern them, and no listing of a workspace's directory names them. Paths
// are absolute and normalised. Thread-safe.
class Surroundings {
 public:
  // The mount that hides whatever the workspace has at `path`, or null.
  virtual const Mount* Above(std::string_view /*path*/) { return nullptr; }
  // A read-only mount at "/" that may hold `path`, or null. It is asked only when the workspace has
  // no more than the first `reached` bytes of the path.
  virtual const Mount* Below(std::string_view path, std::size_t reached) = 0;

 protected:
  ~Surroundings() = default;
};

// For a caller that is to see the workspace alone.
inline Surroundings& NoSurroundings() {
  static struct None final : Surroundings {
    const Mount* Below(std::string_view /*path*/, std::size_t /*reached*/) override {
      return nullptr;
    }
  } none;
  return none;
}

}  // namespace shunt
