#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/diff/line_diff.h"
#include "commands/diff/patch/hunk.h"

namespace shunt::commands::patch {

// A hunk as it is looked for.
struct Target {
  explicit Target(const Hunk& hunk);

  std::int64_t first;
  std::vector<Hunk::Line> lines;
  std::int64_t leading;  // Lines of context.
  std::int64_t trailing;
};

// Applies hunks to one text, from top to bottom. Lines count from 1.
class Editor {
 public:
  Editor(std::string_view text, bool loose_blanks);

  // The line nearest to the expected one at which the hunk fits, if `fuzz` lines of context at
  // each end may differ. It becomes the basis of offset().
  std::optional<std::int64_t> Locate(const Target& target, std::int64_t fuzz);
  // False if the place is above what an earlier hunk has changed.
  bool Apply(const Hunk& hunk, std::int64_t line);
  std::string Finish();

  // Whether just one of the hunk and the text around `line` has CRLF.
  bool DiffersInLineEnds(const Target& target, std::int64_t line) const;
  // How far the last hunk was from where it said.
  std::int64_t offset() const { return offset_; }
  // The lines that the hunks so far have added, less those that they have removed.
  std::int64_t growth() const { return growth_; }

 private:
  std::optional<std::int64_t> Search(const Target& target, std::int64_t fuzz) const;
  bool Fits(const Target& target, std::int64_t line, std::int64_t skip_leading,
            std::int64_t skip_trailing) const;
  void CopyThrough(std::int64_t line);
  void Append(std::string_view text);

  const diff::SplitText input_;
  const bool loose_blanks_;
  std::int64_t done_ = 0;  // Lines of the input that are copied or dropped.
  std::int64_t offset_ = 0;
  std::int64_t growth_ = 0;
  std::string result_;
  MemoryCharge charge_;
};

}  // namespace shunt::commands::patch
