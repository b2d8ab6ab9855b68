#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "shell/line_services.h"
#include "vfs/backend.h"
#include "workspace/state/image.h"

namespace shunt::workspace {

// The latest lines of a session. Thread-safe.
class LineHistory final : public shell::History, public HistorySource {
 public:
  // `line` holds no NUL.
  void Add(std::string_view line);
  HistoryImage Image() const;
  void Reset(const HistoryImage& image);

  std::vector<std::string> Lines() override;
  void Replace(std::vector<std::string> lines) override;
  std::string HistoryText() const override;

 private:
  // The caller of these holds the mutex.
  void Trim();
  void TakeInPending() const;

  mutable std::mutex mutex_;
  mutable HistoryImage lines_;
  // The latest lines, each with a NUL. Most sessions never look at them.
  mutable std::string pending_;
  mutable std::uint64_t pending_count_ = 0;
  std::uint64_t first_ = 0;
  std::uint64_t end_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace shunt::workspace
