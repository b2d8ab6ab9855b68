#include "base/diff/merge.h"

#include <algorithm>

#include "base/diff/line_diff.h"

namespace shunt::diff {
namespace {

void Append(std::string& text, Lines lines) {
  for (const std::string_view line : lines) text += line;
}

// One text, as the edits to the base that are still to be merged.
class EditedSide {
 public:
  EditedSide(Lines base, std::string_view text)
      : base_(base), text_(text), edits_(FindEdits(base, text_.lines, {})) {}

  std::size_t next_begin() const {
    return taken_ < edits_.size() ? edits_[taken_].before.begin : SIZE_MAX;
  }
  // Takes the next edit if it touches `range`, which grows to hold it.
  bool Extend(Range& range) {
    if (next_begin() > range.end) return false;
    range.end = std::max(range.end, edits_[taken_++].before.end);
    return true;
  }
  // What the edits taken since the last call make of `range`. None if there were none.
  std::optional<std::string> Render(Range range) {
    if (rendered_ == taken_) return std::nullopt;
    std::string text;
    for (; rendered_ < taken_; ++rendered_) {
      const Edit& edit = edits_[rendered_];
      Append(text, Range{range.begin, edit.before.begin}.Of(base_));
      Append(text, edit.after.Of(text_.lines));
      range.begin = edit.before.end;
    }
    Append(text, range.Of(base_));
    return text;
  }

 private:
  const Lines base_;
  const SplitText text_;
  const std::vector<Edit> edits_;
  std::size_t taken_ = 0;
  std::size_t rendered_ = 0;
};

}  // namespace

std::optional<std::string> Merge(std::string_view base, std::string_view ours,
                                 std::string_view theirs) {
  const SplitText common(base);
  EditedSide first(common.lines, ours);
  EditedSide second(common.lines, theirs);
  std::string merged;
  for (std::size_t done = 0;;) {
    const std::size_t begin = std::min(first.next_begin(), second.next_begin());
    Append(merged, Range{done, std::min(begin, common.lines.size())}.Of(common.lines));
    if (begin == SIZE_MAX) return merged;
    Range range{begin, begin};
    while (first.Extend(range) || second.Extend(range)) CheckBudget();
    const std::optional<std::string> one = first.Render(range);
    const std::optional<std::string> other = second.Render(range);
    if (one && other && *one != *other) return std::nullopt;
    merged += one ? *one : *other;
    done = range.end;
  }
}

}  // namespace shunt::diff
