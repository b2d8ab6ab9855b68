#include "base/diff/heuristics.h"

#include <algorithm>
#include <bit>
#include <iterator>

#include "base/tasks/budget.h"

namespace shunt::diff {
namespace {

enum Kind : char { kKept, kUnmatched, kCommon };

// The square root, rounded down to a power of two. At least 1.
std::size_t RoughRoot(std::size_t number) {
  return std::size_t{1} << ((std::bit_width(number | 1) - 1) / 2);
}

// Common lines at the edge of a run stay, up to where the run is surely an edit.
template <typename Iterator>
void KeepEdge(Iterator edge, Iterator end) {
  int streak = 0;
  for (Iterator at = edge; at != end && streak < 3; ++at) {
    if (*at == kUnmatched && at - edge >= 8) return;
    streak = *at == kUnmatched ? streak + 1 : 0;
    if (*at == kCommon) *at = kKept;
  }
}

// `run` starts and ends with an unmatched line, and has no kept one.
void ThinOut(std::span<char> run) {
  if (static_cast<std::size_t>(std::ranges::count(run, kCommon)) * 4 > run.size()) {
    std::ranges::replace(run, kCommon, kKept);
    return;
  }
  const auto longest = static_cast<std::ptrdiff_t>(RoughRoot(run.size() / 4));
  for (auto at = run.begin(); at != run.end();) {
    const auto start = std::find(at, run.end(), kCommon);
    at = std::find(start, run.end(), kUnmatched);
    if (at - start > longest) std::fill(start, at, kKept);
  }
  KeepEdge(run.begin(), run.end());
  KeepEdge(run.rbegin(), run.rend());
}

class Slider {
 public:
  Slider(std::span<const LineId> lines, Marks& marks, const Marks& other)
      : lines_(lines), marks_(marks), other_(other) {}

  void SlideAll() {
    SkipFacingRun();
    while (end_ < lines_.size()) {
      if (marks_[end_] != 0) {
        begin_ = end_;
        JoinNext();
        Slide();
      } else {
        ++end_;
        StepFacing();
      }
    }
  }

 private:
  void Slide() {
    std::size_t length = 0;
    std::size_t facing_end = 0;  // The last end of the run at which it faced one, if any.
    while (length != end_ - begin_) {
      CheckBudget();
      length = end_ - begin_;
      while (begin_ > 0 && lines_[begin_ - 1] == lines_[end_ - 1]) {
        MoveUp();
        while (begin_ > 0 && marks_[begin_ - 1] != 0) --begin_;
      }
      facing_end = FacesRun() ? end_ : 0;
      while (end_ < lines_.size() && lines_[begin_] == lines_[end_]) {
        MoveDown();
        if (FacesRun()) facing_end = end_;
      }
    }
    while (facing_end != 0 && end_ > facing_end) MoveUp();
  }

  void MoveUp() {
    marks_[--begin_] = 1;
    marks_[--end_] = 0;
    while (FacesRun()) --facing_;
    --facing_;
  }
  void MoveDown() {
    marks_[begin_++] = 0;
    marks_[end_++] = 1;
    JoinNext();
    StepFacing();
  }
  void JoinNext() {
    while (end_ < marks_.size() && marks_[end_] != 0) ++end_;
  }
  bool FacesRun() const { return facing_ > 0 && other_[facing_ - 1] != 0; }
  void StepFacing() {
    ++facing_;
    SkipFacingRun();
  }
  void SkipFacingRun() {
    while (facing_ < other_.size() && other_[facing_] != 0) ++facing_;
  }

  const std::span<const LineId> lines_;
  Marks& marks_;
  const Marks& other_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t facing_ = 0;  // The other side's partner of the first unmarked line from `end_`.
};

}  // namespace

Marks SetAside(std::span<const LineId> lines, std::span<const LineId> other, std::size_t id_count) {
  std::vector<std::uint32_t> matches(id_count);
  for (const LineId id : other) ++matches[id];
  const std::size_t many = 5 * RoughRoot(lines.size() / 64);
  Marks kinds(lines.size());
  std::ranges::transform(lines, kinds.begin(), [&](LineId id) {
    if (matches[id] == 0) return kUnmatched;
    return matches[id] > many ? kCommon : kKept;
  });
  for (auto at = kinds.begin(); at != kinds.end();) {
    const auto start = std::find(at, kinds.end(), kUnmatched);
    std::fill(at, start, kKept);
    at = std::find(start, kinds.end(), kKept);
    while (at != start && at[-1] == kCommon) --at;
    ThinOut({start, at});
  }
  return kinds;
}

void SlideRuns(std::span<const LineId> lines, Marks& marks, const Marks& other) {
  Slider(lines, marks, other).SlideAll();
}

}  // namespace shunt::diff
