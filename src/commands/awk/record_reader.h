#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "base/io/reader.h"
#include "base/regex/regex.h"
#include "commands/awk/heap.h"

namespace shunt::commands::awk {

// What RS means.
struct RecordSeparator {
  bool is_byte() const { return !regex && !paragraphs; }

  char byte = '\n';
  std::optional<Regex> regex;  // Stands in for the byte.
  bool paragraphs = false;     // Empty lines do. Those at either end belong to no record.
  bool csv = false;            // A newline between quotes ends no record.
};

class RecordReader {
 public:
  RecordReader(Heap& heap, Reader& shared) : in_(shared), held_(heap) {}
  RecordReader(Heap& heap, StreamPtr stream)
      : owned_(std::make_unique<Reader>(std::move(stream))), in_(*owned_), held_(heap) {}

  // The record and its terminator last until the next read.
  std::optional<std::string_view> Next(const RecordSeparator& separator) {
    if (separator.csv) return NextCsv();
    if (!separator.is_byte() || start_ < held_.size()) return NextHeld(separator);
    const std::optional<std::string_view> line = in_.NextLine(separator.byte);
    terminator_ = {&separator.byte, line && !in_.missing_delimiter() ? 1U : 0U};
    return line;
  }
  // Whether some of the input is no longer in reader().
  bool holds_text() const { return start_ < held_.size(); }
  Reader& reader() { return in_; }
  std::string_view terminator() const { return terminator_; }

 private:
  std::optional<std::string_view> NextHeld(const RecordSeparator& separator);
  std::optional<std::string_view> NextCsv();
  std::optional<RegexSpan> FindEnd(const RecordSeparator& separator);
  bool ReadMore();

  std::unique_ptr<Reader> owned_;
  Reader& in_;
  Buffer held_;  // What was read ahead in search of a match.
  std::size_t start_ = 0;
  std::string_view terminator_;
};

}  // namespace shunt::commands::awk
