#pragma once

#include <deque>
#include <functional>
#include <span>
#include <string>

#include "commands/sort/keys.h"
#include "toolkit/context.h"

namespace shunt::commands::sort {

// Sorted parts of an input that is too large for memory. They are files of the workspace, whose
// names are removed at once.
class Runs {
 public:
  Runs(Context& ctx, std::string directory, const Ordering& ordering, char delimiter)
      : ctx_(ctx), directory_(std::move(directory)), ordering_(ordering), delimiter_(delimiter) {}

  bool empty() const { return files_.empty(); }
  Expected<void> Open();
  // Fills the file that was last opened.
  void Store(const std::function<void(Output&)>& print);
  // Of equal lines, that of the earlier run comes first. With `unique`, only that one.
  void MergeInto(Output& out, std::span<const std::string_view> last, bool unique);

 private:
  Context& ctx_;
  const std::string directory_;
  const Ordering& ordering_;
  const char delimiter_;
  std::deque<StreamPtr> files_;
};

}  // namespace shunt::commands::sort
