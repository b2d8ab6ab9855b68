#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "base/result.h"

namespace shunt {

// A private folder in the host's temporary one. It goes with this object, and so does all in it.
class ScratchFolder {
 public:
  // Its name starts with `purpose`.
  static Expected<ScratchFolder> Make(std::string_view purpose);
  ScratchFolder(ScratchFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ScratchFolder& operator=(ScratchFolder&&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }  // Absolute.

 private:
  explicit ScratchFolder(std::string path) : path_(std::move(path)) {}

  std::string path_;
};

}  // namespace shunt
