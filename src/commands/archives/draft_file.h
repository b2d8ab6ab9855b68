#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/io/output.h"
#include "vfs/files.h"

namespace shunt::commands {

// A new file that is removed again unless it is completed.
class DraftFile {
 public:
  explicit DraftFile(const Files& files) : files_(files) {}
  ~DraftFile();
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;

  // Fails if anything is at `path`.
  Expected<void> Create(std::string path, std::uint32_t mode);
  Output& out() { return *out_; }
  // Closes the file and gives it its final name, which may be the one that it has.
  Expected<void> Complete(std::string_view path, const Attributes& attributes);

 private:
  const Files files_;
  std::string path_;
  std::optional<Output> out_;
};

}  // namespace shunt::commands
