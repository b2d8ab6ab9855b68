#include "commands/awk/record_reader.h"

#include <algorithm>
#include <utility>

#include "commands/awk/splitter.h"

namespace shunt::commands::awk {

std::optional<std::string_view> RecordReader::NextHeld(const RecordSeparator& separator) {
  // Near the end of what is held, a match might grow with the next bytes.
  const std::size_t margin = separator.regex ? 64 : 0;
  std::optional<RegexSpan> end = FindEnd(separator);
  while ((!end || end->end + margin >= held_.size()) && ReadMore()) end = FindEnd(separator);

  const std::string_view text = held_.view();
  if (!end) {
    const bool drops_newline = separator.paragraphs && start_ < text.size() && text.back() == '\n';
    end = {text.size() - (drops_newline ? 1 : 0), text.size()};
  }
  terminator_ = end->In(text);
  if (start_ == text.size()) return std::nullopt;
  const std::string_view record = text.substr(start_, end->begin - start_);
  start_ = end->end;
  return record;
}

std::optional<std::string_view> RecordReader::NextCsv() {
  held_.Clear();
  terminator_ = {};
  bool in_quotes = false;
  while (std::optional<std::string_view> line = in_.NextLine()) {
    if (line->ends_with('\r') && !in_.missing_delimiter()) line->remove_suffix(1);
    if (in_quotes) held_.Append("\n");
    held_.Append(*line);
    in_quotes ^= std::ranges::count(*line, '"') % 2 != 0;
    terminator_ = in_.missing_delimiter() ? "" : "\n";
    if (!in_quotes) return held_.view();
  }
  return in_quotes ? std::optional(held_.view()) : std::nullopt;
}

std::optional<RegexSpan> RecordReader::FindEnd(const RecordSeparator& separator) {
  const std::string_view text = held_.view();
  if (separator.paragraphs) {
    while (start_ < text.size() && text[start_] == '\n') ++start_;
    const std::size_t at = text.find("\n\n", start_);
    if (at == text.npos) return std::nullopt;
    return RegexSpan{at, std::min(text.find_first_not_of('\n', at), text.size())};
  }
  if (separator.regex) return FindSeparator(*separator.regex, text, start_);
  const std::size_t at = text.find(separator.byte, start_);
  return at == text.npos ? std::nullopt : std::optional(RegexSpan{at, at + 1});
}

bool RecordReader::ReadMore() {
  if (in_.Peek().empty()) return false;
  // One byte stays, so that ^ matches only at the start of the input.
  if (start_ > 1) held_.DropFront(std::exchange(start_, 1) - 1);
  // A long record is searched again only once it has doubled.
  constexpr std::size_t kPiece = 64 << 10;
  const std::size_t wanted = held_.size() < kPiece ? 0 : 2 * held_.size();
  do {
    const std::string_view piece = in_.Peek().substr(0, kPiece);
    held_.Append(piece);
    in_.Consume(piece.size());
  } while (held_.size() < wanted && !in_.Peek().empty());
  return true;
}

}  // namespace shunt::commands::awk
