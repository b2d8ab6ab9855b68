#pragma once

// The edits that turn one text into another, line by line. The caller keeps the texts alive. Any
// thread may call these.

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/huge_pages.h"
#include "base/tasks/budget.h"

namespace shunt::diff {

// Each with its newline, which only the last can lack.
using Lines = std::span<const std::string_view>;

// Views of the lines of a text, held against the memory limit.
struct SplitText {
  explicit SplitText(std::string_view text);

  MemoryCharge charge;
  HugeVector<std::string_view> lines;
};

// Of lines, counted from 0.
struct Range {
  bool empty() const { return begin == end; }
  std::size_t size() const { return end - begin; }
  Lines Of(Lines lines) const { return lines.subspan(begin, size()); }

  std::size_t begin = 0;
  std::size_t end = 0;
};

// Lines of the first text give way to lines of the second. One of the ranges may be empty.
struct Edit {
  Range before;
  Range after;
  bool ignored = false;  // For the caller to set: it is shown only if close to another.
};

struct Options {
  // How many lines of the texts' common start and end an edit may move into. To get GNU's hunks,
  // this is at least their context.
  std::size_t horizon = 0;
  bool minimal = false;
  // Appends what counts of a line to a key. If not set, every byte counts.
  std::function<void(std::string_view line, std::string& key)> make_key;
};

// In order, with at least one common line between any two.
std::vector<Edit> FindEdits(Lines before, Lines after, const Options& options);

}  // namespace shunt::diff
