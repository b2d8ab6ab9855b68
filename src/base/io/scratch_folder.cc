#include "base/io/scratch_folder.h"

#include <cstdlib>
#include <filesystem>

namespace shunt {

Expected<ScratchFolder> ScratchFolder::Make(std::string_view purpose) {
  std::error_code error;
  const std::filesystem::path parent = std::filesystem::temp_directory_path(error);
  std::string path = std::filesystem::absolute(parent / fmt::format("{}-XXXXXX", purpose));
  if (!error && mkdtemp(path.data()) == nullptr) error.assign(errno, std::generic_category());
  if (error) return Fail(EIO, "cannot make a temporary folder: " + error.message());
  return ScratchFolder(std::move(path));
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

}  // namespace shunt
