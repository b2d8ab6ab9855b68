#include "base/diff/line_diff.h"

#include <algorithm>
#include <array>
#include <bit>
#include <deque>
#include <optional>

#include "base/diff/heuristics.h"
#include "base/text/lines.h"
#include "base/text/scan.h"
#include "base/text/text_numbers.h"

namespace shunt::diff {
namespace {

// The most that a line needs in the tables below, while it is numbered and afterwards.
constexpr std::size_t kBytesToNumberLine = 44;
constexpr std::size_t kBytesToMarkLine = 16;

// Gives equal lines equal numbers.
class Numbering {
 public:
  Numbering(std::size_t line_count, const Options& options)
      : options_(options), numbers_(line_count) {}

  HugeVector<LineId> Number(Lines lines) {
    HugeVector<LineId> ids;
    ids.reserve(lines.size());
    if (!options_.make_key) {
      numbers_.ForEachKey(
          lines, [&](const TextNumbers::Key& key) { ids.push_back(numbers_.FindOrAdd(key)); });
      return ids;
    }
    for (const std::string_view line : lines) {
      CheckBudget();
      ids.push_back(NumberOne(line));
    }
    return ids;
  }

  // For a text that is much like `model`, whose numbers are `model_ids`. Most of its lines follow
  // the same line as there, and need no look-up.
  HugeVector<LineId> NumberLike(Lines lines, Lines model, std::span<const LineId> model_ids) {
    constexpr std::uint32_t kRepeated = UINT32_MAX;
    HugeVector<std::uint32_t> after_line(size());  // For each id, the place that follows it.
    for (std::size_t i = 0; i < model_ids.size(); ++i)
      after_line[model_ids[i]] = after_line[model_ids[i]] == 0 ? i + 1 : kRepeated;
    HugeVector<LineId> ids;
    ids.reserve(lines.size());
    for (std::size_t place = 0; const std::string_view line : lines) {
      if (ids.size() % 256 == 0) CheckBudget();
      const bool follows = place < model.size() && model[place] == line;
      const LineId id = ids.emplace_back(follows ? model_ids[place] : NumberOne(line));
      const bool is_anchor = !follows && id < after_line.size() && after_line[id] != kRepeated;
      place = is_anchor ? after_line[id] : place + 1;
    }
    return ids;
  }

  std::size_t size() const { return numbers_.size(); }

 private:
  LineId NumberOne(std::string_view line) {
    if (!options_.make_key) return numbers_.FindOrAdd(numbers_.Prepare(line));
    key_.clear();
    options_.make_key(line, key_);
    const TextNumbers::Key key = numbers_.Prepare(key_);
    if (const std::optional<LineId> known = numbers_.Find(key)) return *known;
    charge_.Add(sizeof(std::string) + key_.size());
    return numbers_.FindOrAdd({keys_.emplace_back(key_), key.hash});
  }

  const Options& options_;
  TextNumbers numbers_;
  std::string key_;
  std::deque<std::string> keys_;
  MemoryCharge charge_;
};

struct Side {
  // The lines that are not marked yet.
  HugeVector<LineId> Undecided() const {
    HugeVector<LineId> rest;
    rest.reserve(ids.size());
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (marks[i] == 0) rest.push_back(ids[i]);
    }
    return rest;
  }
  void Decide(const Marks& verdicts) {
    auto verdict = verdicts.begin();
    for (char& mark : marks) {
      if (mark == 0) mark = *verdict++;
    }
  }
  std::size_t EndOfRun(std::size_t at) const {
    while (at < marks.size() && marks[at] != 0) ++at;
    return at;
  }

  HugeVector<LineId> ids;
  Marks marks = Marks(ids.size());
};

void MarkSides(Side& before, Side& after, std::size_t id_count, bool minimal) {
  if (!minimal) {
    before.marks = SetAside(before.ids, after.ids, id_count);
    after.marks = SetAside(after.ids, before.ids, id_count);
  }
  const HugeVector<LineId> first = before.Undecided();
  const HugeVector<LineId> second = after.Undecided();
  Marks deleted(first.size());
  Marks inserted(second.size());
  MarkEdits(first, second, minimal, deleted, inserted);
  before.Decide(deleted);
  after.Decide(inserted);
  SlideRuns(before.ids, before.marks, after.marks);
  SlideRuns(after.ids, after.marks, before.marks);
}

template <typename Iterator>
std::size_t CountCommon(Iterator one, Iterator one_end, Iterator two, Iterator two_end,
                        std::size_t horizon) {
  const auto count =
      static_cast<std::size_t>(std::mismatch(one, one_end, two, two_end).first - one);
  return count - std::min(count, horizon);
}

}  // namespace

SplitText::SplitText(std::string_view text) {
  const std::size_t most = CountByte(text, '\n') + 1;
  charge.Set(most * sizeof(std::string_view));
  lines.reserve(most);
  ForEachLine(text, '\n',
              [&](std::string_view line) { lines.emplace_back(line.data(), line.size() + 1); });
  if (!text.empty() && !text.ends_with('\n')) lines.back().remove_suffix(1);
}

std::vector<Edit> FindEdits(Lines before, Lines after, const Options& options) {
  const std::size_t head =
      CountCommon(before.begin(), before.end(), after.begin(), after.end(), options.horizon);
  before = before.subspan(head);
  after = after.subspan(head);
  const std::size_t tail =
      CountCommon(before.rbegin(), before.rend(), after.rbegin(), after.rend(), options.horizon);
  before = before.first(before.size() - tail);
  after = after.first(after.size() - tail);

  const std::size_t line_count = before.size() + after.size();
  if (line_count >= UINT32_MAX) ExceedLimit(Limit::kMemory);
  MemoryCharge charge(line_count * kBytesToNumberLine);
  std::optional<Numbering> numbering(std::in_place, line_count, options);
  Side first{numbering->Number(before)};
  Side second{numbering->NumberLike(after, before, first.ids)};
  const std::size_t id_count = numbering->size();
  numbering.reset();
  charge.Set(line_count * kBytesToMarkLine);
  MarkSides(first, second, id_count, options.minimal);

  std::vector<Edit> edits;
  for (std::size_t x = 0, y = 0; x < before.size() || y < after.size();) {
    const Edit edit{{head + x, head + first.EndOfRun(x)}, {head + y, head + second.EndOfRun(y)}};
    if (!edit.before.empty() || !edit.after.empty()) {
      if (edits.size() == edits.capacity()) charge.Add(2 * edits.size() * sizeof(Edit));
      edits.push_back(edit);
    }
    x += edit.before.size() + 1;
    y += edit.after.size() + 1;
  }
  return edits;
}

}  // namespace shunt::diff
