#include "commands/awk/splitter.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/text/lanes.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "commands/awk/fatal.h"

namespace shunt::commands::awk {
namespace {

constexpr std::size_t kStride = 2 * kLaneCount;

// A bit for each byte from `at` on that `test` picks among kLaneCount. Those past the end are 0.
template <typename Test>
[[gnu::always_inline]] inline std::uint64_t Scan(std::string_view text, std::size_t at, Test test) {
  const std::size_t left = text.size() - at;
  if (left >= kStride) return test(&text[at]) | std::uint64_t{test(&text[at + kLaneCount])} << 32;
  if (text.size() < kLaneCount) {
    std::array<char, kLaneCount> padded{};
    std::memcpy(padded.data(), &text[at], left);
    return test(padded.data()) & ((1U << left) - 1);
  }
  // The last load overlaps what is before it.
  const std::uint64_t last = test(&text[text.size() - kLaneCount]);
  return left <= kLaneCount ? last >> (kLaneCount - left)
                            : test(&text[at]) | last << (left - kLaneCount);
}

constexpr auto kContentIn = [] [[gnu::always_inline]] (const char* bytes) -> std::uint32_t {
  const auto marks = [bytes](char blank) { return PortableLanes::Equal(bytes, blank); };
  return ~(marks(' ') | marks('\t') | marks('\n'));
};

void SplitAtBlanks(std::string_view text, Fields& fields, std::size_t wanted) {
  std::uint64_t inside = 0;
  std::size_t begin = 0;
  for (std::size_t at = fields.next; at < text.size(); at += kStride) {
    const std::uint64_t content = Scan(text, at, kContentIn);
    std::uint64_t starts = content & ~(content << 1 | inside);
    for (std::uint64_t ends = ~content & (content << 1 | inside); ends != 0; ends &= ends - 1) {
      if (std::exchange(inside, 0) == 0) {
        begin = at + std::countr_zero(starts);
        starts &= starts - 1;
      }
      fields.Add(begin, fields.next = at + std::countr_zero(ends));
      if (fields.count >= wanted) return;
    }
    if (starts != 0) begin = at + std::countr_zero(starts);
    inside = content >> (kStride - 1);
  }
  if (inside != 0) fields.Add(begin, text.size());
  fields.is_complete = true;
}

void SplitAtByte(std::string_view text, char byte, Fields& fields, std::size_t wanted) {
  const auto is_separator = [byte](const char* bytes) { return PortableLanes::Equal(bytes, byte); };
  for (std::size_t at = fields.next; at < text.size(); at += kStride) {
    for (std::uint64_t hits = Scan(text, at, is_separator); hits != 0; hits &= hits - 1) {
      const std::size_t end = at + std::countr_zero(hits);
      fields.Add(fields.next, end);
      fields.next = end + 1;
      if (fields.count >= wanted) return;
    }
  }
  fields.Add(fields.next, text.size());
  fields.is_complete = true;
}

std::size_t Advance(std::string_view text, std::size_t from, std::size_t count, bool bytes) {
  const std::string_view rest = text.substr(from);
  return from + (bytes ? std::min(count, rest.size()) : RuneOffset(rest, count));
}

void TakeUpToSeparator(std::string_view text, const Regex& regex, Fields& fields) {
  const std::optional<RegexSpan> separator = FindSeparator(regex, text, fields.next);
  fields.Add(fields.next, separator ? separator->begin : text.size());
  fields.next = separator ? separator->end : text.size();
  fields.is_complete = !separator;
}

// An empty match right after a field is no field.
void TakeContent(std::string_view text, const Splitter& splitter, Fields& fields) {
  std::optional<RegexSpan> match = splitter.regex->Search(text, fields.next);
  if (match && fields.count > 0 && match->end == fields.next) {
    match = fields.next == text.size()
                ? std::nullopt
                : splitter.regex->Search(text, Advance(text, fields.next, 1, splitter.bytes));
  }
  fields.is_complete = !match;
  if (!match) return;
  fields.Add(match->begin, match->end);
  fields.next = match->end;
}

// The field keeps its quotes.
void TakeCsvField(std::string_view text, Fields& fields) {
  std::size_t at = fields.next;
  if (text.substr(at).starts_with('"')) {
    // A quote closes it only before a comma or the end.
    for (++at;
         at < text.size() && !(text[at] == '"' && (at + 1 == text.size() || text[at + 1] == ','));)
      at += text.substr(at).starts_with("\"\"") ? 2 : 1;
  }
  const std::size_t end = std::min(text.find(',', at), text.size());
  fields.Add(fields.next, end);
  fields.next = end + 1;
  fields.is_complete = end == text.size();
}

void TakeColumn(std::string_view text, const Splitter& splitter, Fields& fields) {
  const bool by_widths = splitter.mode == Splitter::Mode::kWidths;
  fields.is_complete =
      fields.next == text.size() || (by_widths && fields.count == splitter.columns.size());
  if (fields.is_complete) return;
  const Splitter::Column column =
      by_widths ? splitter.columns[fields.count] : Splitter::Column{0, 1};
  const std::size_t begin = Advance(text, fields.next, column.skip, splitter.bytes);
  fields.next = Advance(text, begin, column.width, splitter.bytes);
  fields.Add(begin, fields.next);
}

}  // namespace

Splitter Splitter::ByWidths(std::string_view widths, bool bytes) {
  Splitter splitter{.mode = Mode::kWidths, .bytes = bytes};
  for (widths = TrimSpace(widths); !widths.empty(); widths = TrimSpace(widths)) {
    const std::string_view word = widths.substr(0, widths.find_first_of(" \t\n"));
    const std::size_t colon = word.find(':');
    const std::string_view last = word.substr(colon + 1);
    const auto skip = ParseInteger<std::uint32_t>(colon == word.npos ? "0" : word.substr(0, colon));
    const auto width =
        last == "*" && word == widths ? UINT32_MAX : ParseInteger<std::uint32_t>(last);
    if (!skip || width.value_or(0) == 0) {
      Fatal("invalid FIELDWIDTHS value, for field {}, near `{}'", splitter.columns.size() + 1,
            widths);
    }
    RequireMemory(splitter.columns.size() * sizeof(Column));
    splitter.columns.push_back({*skip, *width});
    widths.remove_prefix(word.size());
  }
  return splitter;
}

void Splitter::Split(std::string_view text, Fields& fields, std::size_t wanted) const {
  fields.is_complete |= text.empty();
  if (fields.is_complete) return;
  if (mode == Mode::kBlanks) return SplitAtBlanks(text, fields, wanted);
  if (mode == Mode::kByte) return SplitAtByte(text, byte, fields, wanted);
  while (!fields.is_complete && fields.count < wanted) {
    CheckBudget();
    if (mode == Mode::kSeparator) {
      TakeUpToSeparator(text, *regex, fields);
    } else if (mode == Mode::kCsv) {
      TakeCsvField(text, fields);
    } else if (mode == Mode::kContent) {
      TakeContent(text, *this, fields);
    } else {
      TakeColumn(text, *this, fields);
    }
  }
}

std::size_t CountBlankSeparated(std::string_view text) {
  std::size_t count = 0;
  for (std::uint64_t at = 0, inside = 0; at < text.size(); at += kStride) {
    const std::uint64_t content = Scan(text, at, kContentIn);
    count += std::popcount(content & ~(content << 1 | inside));
    inside = content >> (kStride - 1);
  }
  return count;
}

std::string_view UnquoteCsv(std::string_view field, std::string& space) {
  if (!field.starts_with('"')) return field;
  space.clear();
  for (field.remove_prefix(1); !field.empty() && field != "\"";
       field.remove_prefix(field.starts_with("\"\"") ? 2 : 1))
    space += field.front();
  return space;
}

std::optional<RegexSpan> FindSeparator(const Regex& regex, std::string_view text,
                                       std::size_t from) {
  while (true) {
    const std::optional<RegexSpan> match = regex.Search(text, from);
    if (!match || !match->empty()) return match;
    if (match->end == text.size()) return std::nullopt;
    CheckBudget();
    from = match->end + DecodeRune(text.substr(match->end)).size;
  }
}

}  // namespace shunt::commands::awk
