#include "commands/archives/draft_file.h"

#include <tuple>

#include "base/tasks/cleanup.h"

namespace shunt::commands {

DraftFile::~DraftFile() {
  out_.reset();
  if (!path_.empty()) RunCleanup([&] { std::ignore = files_.RemoveFile(path_); });
}

Expected<void> DraftFile::Create(std::string path, std::uint32_t mode) {
  OpenMode how = kOpenNew;
  how.permissions = mode;
  out_.emplace(SHUNT_TRY(files_.Open(path, how)));
  path_ = std::move(path);
  return {};
}

Expected<void> DraftFile::Complete(std::string_view path, const Attributes& attributes) {
  out_->Close();
  out_.reset();
  // Not every mount keeps modes and times.
  std::ignore = files_.SetAttributes(path_, attributes);
  if (path != path_) SHUNT_TRY(files_.Rename(path_, path));
  path_.clear();
  return {};
}

}  // namespace shunt::commands
