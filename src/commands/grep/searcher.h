#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/io/reader.h"
#include "base/regex/regex.h"
#include "base/tasks/budget.h"
#include "base/text/unicode.h"

// The search loop of grep and rg. It scans blocks of lines, and finds line ends only around hits.

namespace shunt::commands {

struct SearchOptions {
  bool invert = false;
  bool numbers_lines = false;
  bool passes_all = false;  // Every line that is not selected is context.
  char delimiter = '\n';
  std::uint64_t before = 0;
  std::uint64_t after = 0;
  std::uint64_t most_selected = UINT64_MAX;
  bool only_counts = false;      // OnLine() need not be called.
  bool stops_at_first = false;   // OnLine() will end the search.
  bool can_scan_ahead = true;    // FindLines() looks only at its arguments, in any thread.
  bool may_seem_empty = false;   // An input with no match gives the same result as an empty one.
  const Regex* spans = nullptr;  // Its matches in each line will be needed.
};

struct FoundLine {
  std::string_view text;  // Without its delimiter.
  std::uint64_t number;   // Only if `numbers_lines`.
  std::uint64_t offset;
  bool selected;   // Else it is context.
  bool after_gap;  // It does not follow the previous one that was found.
  std::optional<std::span<const RegexSpan>> spans;  // What ForEachMatch() gives, if that is known.
};

// Receives what is found, in the searching task.
class SearchClient {
 public:
  virtual ~SearchClient() = default;

  // As Regex::FindLines(), in the current block.
  virtual std::size_t FindLines(std::string_view block, std::size_t from,
                                std::vector<RegexSpan>& found) = 0;
  // Sees each block before it is searched, and may replace it with one of the same size. A false
  // result of these two ends the search.
  virtual bool OnBlock(std::string_view& block, std::uint64_t offset, bool has_nul) = 0;
  virtual bool OnLine(const FoundLine& line) = 0;
};

struct SearchResult {
  std::uint64_t selected = 0;
  std::uint64_t selected_end = 0;  // The offset after the last selected line.
};

// What can be found out about a block before its turn.
struct BlockScan {
  BlockScan() = default;
  BlockScan(std::string_view lines, const SearchOptions& options, SearchClient& client);

  std::string_view block;
  bool has_nul = false;  // If so, nothing else is known.
  std::uint64_t line_count = 0;
  std::size_t searched = 0;  // The hits are those before this offset.
  std::vector<RegexSpan> hits;
  std::vector<RegexSpan> spans;
  std::vector<std::size_t> span_ends;  // For each hit, if the spans are known.
  std::optional<Error> failure;        // The input could not be put back to its start.
};

// Scans the first block of the file `in`, in any thread. It consumes nothing, or else all of a file
// that `may_seem_empty`, whose bytes then need not reach another core.
BlockScan ScanStart(Reader& in, const SearchOptions& options, SearchClient& client);

// `start` may be what ScanStart() has returned.
SearchResult SearchLines(Reader& in, const SearchOptions& options, SearchClient& client,
                         const BlockScan& start = {});

// Makes `block` a view of `copy`, which has a newline for each NUL.
void EndLinesAtNuls(std::string_view& block, std::string& copy);

// Calls `visit` with each match in `line` that does not overlap an earlier one. An empty one
// just after another goes to `pass` instead.
template <typename Visit, typename Pass = decltype([](RegexSpan) {})>
void ForEachMatch(const Regex& regex, std::string_view line, Visit visit, std::size_t from = 0,
                  Pass pass = {}) {
  std::size_t previous_end = RegexSpan::kUnset;
  while (const std::optional<RegexSpan> match = regex.Search(line, from)) {
    CheckBudget();
    if (match->empty() && match->end == previous_end) {
      pass(*match);
    } else {
      visit(*match);
    }
    previous_end = match->end;
    from = match->empty() ? match->end + 1 : match->end;
    while (match->empty() && from < line.size() && IsContinuation(line[from])) ++from;
  }
}

template <typename Visit>
void ForEachMatch(const Regex& regex, const FoundLine& line, Visit visit) {
  if (!line.spans) return ForEachMatch(regex, line.text, visit);
  for (const RegexSpan& match : *line.spans) visit(match);
}

// Appends `span`, and charges for the list when it has to grow.
inline void KeepSpan(std::vector<RegexSpan>& spans, RegexSpan span, MemoryCharge& charge) {
  if (spans.size() == spans.capacity()) charge.Add(spans.size() * sizeof(RegexSpan));
  spans.push_back(span);
}

}  // namespace shunt::commands
