#pragma once

#include <string>

#include "toolkit/context.h"

namespace shunt::commands::web {

// Where a download goes: stdout, or a file that is made only once something comes.
class Destination {
 public:
  // An empty path is stdout.
  Destination(Context& ctx, std::string path, OpenMode mode = kOpenWrite)
      : ctx_(ctx), path_(std::move(path)), mode_(mode) {}

  const std::string& path() const { return path_; }
  bool is_open() const { return file_ != nullptr; }
  std::uint64_t written() const { return written_; }

  Expected<void> Open();
  Expected<void> Write(std::string_view bytes);
  // It makes no file.
  Expected<void> Close();
  // Takes back what was written to a file, and returns how much that was.
  std::uint64_t Discard();
  // Gives a file the time of an HTTP date, if `date` is one.
  void SetTime(const std::string& date) const;

 private:
  Context& ctx_;
  std::string path_;
  OpenMode mode_;
  StreamPtr file_;
  std::uint64_t written_ = 0;
};

}  // namespace shunt::commands::web
