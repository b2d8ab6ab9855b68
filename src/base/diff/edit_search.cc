#include "base/diff/edit_search.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <optional>

#include "base/tasks/budget.h"

namespace shunt::diff {
namespace {

using Index = std::ptrdiff_t;

// x lines of the first side and y of the second. It lies on the diagonal x - y.
struct Point {
  Index x;
  Index y;
};

// A part of the edit graph that is still to be crossed.
struct Box {
  Point start;
  Point end;
  bool minimal;
};

struct Cut {
  Point at;
  bool first_is_minimal = true;
  bool second_is_minimal = true;
};

// The furthest x that the paths from one corner have reached, on every second diagonal.
struct Front {
  bool Covers(Index diagonal) const { return low <= diagonal && diagonal <= high; }

  void Widen(const Box& box, Index unreached) {
    low += low > box.start.x - box.end.y ? -1 : 1;
    high += high < box.end.x - box.start.y ? 1 : -1;
    if (low < least) reach[(least = low) - 1] = unreached;
    if (high > most) reach[(most = high) + 1] = unreached;
  }

  Index* reach;
  Index low;
  Index high = low;
  Index least = low;  // Of all the diagonals so far.
  Index most = low;
};

class Search {
 public:
  Search(std::span<const LineId> before, std::span<const LineId> after)
      : before_(before.data()),
        after_(after.data()),
        diagonals_(before.size() + after.size() + 3),
        origin_(std::ssize(after) + 1),
        patience_(std::max<Index>(4096, Index{1} << ((std::bit_width(diagonals_) + 1) / 2))),
        charge_(2 * diagonals_ * sizeof(Index)),
        reach_(std::make_unique_for_overwrite<Index[]>(2 * diagonals_)) {}

  void Shrink(Box& box) const {
    box.start = Advance(box.start, box.end);
    box.end = Retreat(box.end, box.start);
  }

  // Searches from both corners until the paths meet.
  Cut Bisect(const Box& box) {
    Front forward{reach_.get() + origin_, box.start.x - box.start.y};
    Front backward{forward.reach + diagonals_, box.end.x - box.end.y};
    forward.reach[forward.low] = box.start.x;
    backward.reach[backward.low] = box.end.x;
    const bool meets_forward = (forward.low - backward.low) % 2 != 0;
    for (Index cost = 1;; ++cost) {
      CheckBudget();
      if (auto at = StepForward(box, forward, meets_forward ? &backward : nullptr)) return {*at};
      if (auto at = StepBackward(box, backward, meets_forward ? nullptr : &forward)) return {*at};
      if (!box.minimal && cost >= patience_) return BestSoFar(box, forward, backward);
    }
  }

 private:
  Point Advance(Point at, Point limit) const {
    while (at.x < limit.x && at.y < limit.y && before_[at.x] == after_[at.y]) ++at.x, ++at.y;
    return at;
  }

  Point Retreat(Point at, Point limit) const {
    while (at.x > limit.x && at.y > limit.y && before_[at.x - 1] == after_[at.y - 1]) {
      --at.x, --at.y;
    }
    return at;
  }

  std::optional<Point> StepForward(const Box& box, Front& front, const Front* other) const {
    front.Widen(box, -1);
    for (Index k = front.high; k >= front.low; k -= 2) {
      const Index x = std::max(front.reach[k - 1] + 1, front.reach[k + 1]);
      const Point at = Advance({x, x - k}, box.end);
      front.reach[k] = at.x;
      if (other != nullptr && other->Covers(k) && other->reach[k] <= at.x) return at;
    }
    return std::nullopt;
  }

  std::optional<Point> StepBackward(const Box& box, Front& front, const Front* other) const {
    front.Widen(box, PTRDIFF_MAX);
    for (Index k = front.high; k >= front.low; k -= 2) {
      const Index x = std::min(front.reach[k - 1], front.reach[k + 1] - 1);
      const Point at = Retreat({x, x - k}, box.start);
      front.reach[k] = at.x;
      if (other != nullptr && other->Covers(k) && at.x <= other->reach[k]) return at;
    }
    return std::nullopt;
  }

  // The end of the path that has come furthest from its corner.
  static Cut BestSoFar(const Box& box, const Front& forward, const Front& backward) {
    const auto sum = [](Point at) { return at.x + at.y; };
    Point ahead = box.start;
    for (Index k = forward.high; k >= forward.low; k -= 2) {
      const Index x = std::min({forward.reach[k], box.end.x, box.end.y + k});
      if (sum({x, x - k}) > sum(ahead)) ahead = {x, x - k};
    }
    Point behind = box.end;
    for (Index k = backward.high; k >= backward.low; k -= 2) {
      const Index x = std::max({backward.reach[k], box.start.x, box.start.y + k});
      if (sum({x, x - k}) < sum(behind)) behind = {x, x - k};
    }
    if (sum(box.end) - sum(behind) < sum(ahead) - sum(box.start)) return {ahead, true, false};
    return {behind, false, true};
  }

  const LineId* const before_;
  const LineId* const after_;
  const std::size_t diagonals_;
  const Index origin_;
  const Index patience_;
  const MemoryCharge charge_;
  const std::unique_ptr<Index[]> reach_;  // With few edits, most of it is never touched.
};

}  // namespace

void MarkEdits(std::span<const LineId> before, std::span<const LineId> after, bool minimal,
               Marks& deleted, Marks& inserted) {
  Search search(before, after);
  std::vector<Box> pending{{{0, 0}, {std::ssize(before), std::ssize(after)}, minimal}};
  while (!pending.empty()) {
    Box box = pending.back();
    pending.pop_back();
    search.Shrink(box);
    if (box.start.x == box.end.x || box.start.y == box.end.y) {
      std::fill(deleted.begin() + box.start.x, deleted.begin() + box.end.x, 1);
      std::fill(inserted.begin() + box.start.y, inserted.begin() + box.end.y, 1);
      continue;
    }
    const Cut cut = search.Bisect(box);
    pending.push_back({cut.at, box.end, cut.second_is_minimal});
    pending.push_back({box.start, cut.at, cut.first_is_minimal});
  }
}

}  // namespace shunt::diff
