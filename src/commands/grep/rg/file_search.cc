#include "commands/grep/rg/file_search.h"

#include <algorithm>

#include "base/io/memory_stream.h"
#include "base/text/scan.h"
#include "commands/grep/rg/decoding.h"

namespace shunt::commands::rg {
namespace {

std::optional<RegexSpan> FindLineBeforeReturn(const Regex& regex, std::string_view block,
                                              std::size_t from) {
  while (from < block.size()) {
    const RegexSpan line{from, std::min(block.find('\n', from), block.size())};
    const std::string_view text = line.In(block);
    if (regex.Contains(text.substr(0, text.size() - (text.ends_with('\r') ? 1 : 0)))) return line;
    from = line.end + 1;
  }
  return std::nullopt;
}

// The position of a match's last byte, or of an empty match.
std::size_t LastOf(RegexSpan match) { return match.empty() ? match.end : match.end - 1; }

}  // namespace

FileSearch::FileSearch(const Args& args, Expression expression, Printer& printer)
    : args_(args),
      expression_(std::move(expression)),
      printer_(printer),
      prints_records_(!args.quiet &&
                      (args.report == Report::kLines || args.report == Report::kJson)),
      needs_matches_(args.needs_matches()),
      options_{.invert = args.invert, .most_selected = args.most_selected} {
  const bool lists =
      args.quiet || args.report == Report::kMatching || args.report == Report::kOthers;
  options_.stops_at_first = lists && !args.stats;
  options_.only_counts =
      !prints_records_ && !lists && !needs_matches_ && !args.multiline && !args.stops_at_mismatch;
  options_.can_scan_ahead = !args.multiline;
  if (needs_matches_ && !args.crlf) options_.spans = &expression_.matches;
  if (!prints_records_) return;
  options_.numbers_lines = args.line_numbers.value_or(args.column) || args.report == Report::kJson;
  options_.before = args.before;
  options_.after = args.after;
  options_.passes_all = args.passes_all;
}

std::optional<Tally> FileSearch::Search(Reader& in, bool was_named, const BlockScan& start) {
  tally_ = {};
  leaves_binary_ = !was_named && !args_.binary;
  constexpr std::size_t kMostMapped = 10;
  is_mapped_ = was_named && !args_.roots().empty() && args_.roots().size() <= kMostMapped &&
               std::ranges::count(args_.roots(), "-") == 0 && in.stream().Info().is_regular();
  if (std::optional<std::string> text = Transcode(in, args_.encoding)) {
    SearchWhole(*std::move(text));
  } else if (args_.multiline) {
    SearchWhole(in.ReadAll());
  } else {
    SearchAll(in, start);
  }
  if (tally_.first_nul && leaves_binary_ && (tally_.lines == 0 || !prints_records_))
    return std::nullopt;
  return tally_;
}

void FileSearch::SearchWhole(std::string text) {
  const Chunk whole = Chunk::Own(std::move(text));
  Reader in(MakeChunkSource(whole));
  whole_ = whole.bytes;
  next_match_ = record_end_ = 0;
  if (args_.multiline) FindMatches(whole_, all_matches_);
  SearchAll(in, {});
}

void FileSearch::SearchAll(Reader& in, const BlockScan& start) {
  const SearchResult result = SearchLines(in, options_, *this, start);
  if (options_.only_counts) tally_.lines = result.selected;
}

void FileSearch::FindMatches(std::string_view text, std::vector<RegexSpan>& matches) {
  matches.clear();
  ForEachMatch(expression_.matches, text, [&](RegexSpan match) {
    if (matches.size() == matches.capacity()) charge_.Add(matches.size() * sizeof(RegexSpan));
    matches.push_back(match);
  });
}

std::size_t FileSearch::FindLines(std::string_view block, std::size_t from,
                                  std::vector<RegexSpan>& found) {
  if (!args_.multiline && !args_.crlf) return expression_.lines.FindLines(block, from, '\n', found);
  const std::optional<RegexSpan> line = args_.multiline
                                            ? FindLineOfMatch(block, from)
                                            : FindLineBeforeReturn(expression_.lines, block, from);
  if (line) found.push_back(*line);
  return line ? std::min(line->end + 1, block.size()) : block.size();
}

std::optional<RegexSpan> FileSearch::FindLineOfMatch(std::string_view block,
                                                     std::size_t from) const {
  const auto match = std::ranges::lower_bound(all_matches_, block_offset_ + from, {}, LastOf);
  // An empty match may lie at the end of a last line that has no newline.
  const std::size_t end = block_offset_ + block.size() + (block.ends_with('\n') ? 0 : 1);
  if (match == all_matches_.end() || match->begin >= end || from == block.size())
    return std::nullopt;
  const std::size_t hit = std::max(match->begin, block_offset_ + from) - block_offset_;
  return RegexSpan{FindLastByte(block.substr(0, hit), '\n') + 1,
                   std::min(block.find('\n', hit), block.size())};
}

bool FileSearch::OnBlock(std::string_view& block, std::uint64_t offset, bool has_nul) {
  block_offset_ = offset;
  tally_.bytes += block.size();
  if (args_.text || tally_.first_nul || !has_nul) return true;
  constexpr std::uint64_t kMappedStart = 64 << 10;
  const std::uint64_t nul = offset + block.find('\0');
  if (is_mapped_ && nul >= kMappedStart) return true;
  tally_.first_nul = nul;
  return !leaves_binary_;
}

// Extends the record over every line that its matches touch.
void FileSearch::TakeMatches(Record& record) {
  matches_.clear();
  std::size_t end = record.offset + record.text.size();
  for (; next_match_ < all_matches_.size() && all_matches_[next_match_].begin <= end;
       ++next_match_) {
    const RegexSpan match = all_matches_[next_match_];
    if (match.begin < record.offset) continue;
    if (LastOf(match) > end) end = std::min(whole_.find('\n', LastOf(match)), whole_.size());
    matches_.push_back({match.begin - record.offset, match.end - record.offset});
  }
  record.text = whole_.substr(record.offset, end - record.offset);
  record_end_ = end + 1;
}

// The record starts at `start` in `text`.
void FileSearch::Replace(Record& record, std::string_view text, std::size_t start) {
  replaced_.clear();
  std::size_t copied = 0;
  for (RegexSpan& match : matches_) {
    replaced_ += record.text.substr(copied, match.begin - copied);
    copied = std::min(match.end, record.text.size());
    const std::size_t begin = replaced_.size();
    expression_.Expand(*args_.replacement, text, {start + match.begin, start + match.end},
                       replaced_);
    RequireMemory(replaced_.size());
    match = {begin, replaced_.size()};
  }
  record.text = replaced_ += record.text.substr(copied);
}

bool FileSearch::OnLine(const FoundLine& line) {
  if (args_.stops_at_mismatch && tally_.lines > 0 && line.after_gap) return false;
  if (line.selected) ++tally_.lines;
  if (args_.multiline && line.offset < record_end_) return true;
  Record record{line};
  if (args_.crlf && !args_.multiline && line.text.ends_with('\r')) {
    record.text.remove_suffix(1);
    record.ending = "\r\n";
  }
  matches_.clear();
  if (line.selected != args_.invert && args_.multiline) TakeMatches(record);
  if (line.spans) {
    matches_.assign(line.spans->begin(), line.spans->end());
  } else if (line.selected != args_.invert && !args_.multiline && needs_matches_) {
    FindMatches(record.text, matches_);
  }
  if (line.selected) tally_.matches += matches_.size();
  if (!prints_records_) return !options_.stops_at_first;
  if (is_mapped_ && !args_.text && !tally_.first_nul && line.text.contains('\0'))
    tally_.first_nul = line.offset + line.text.find('\0');
  if (tally_.first_nul && args_.report != Report::kJson) {
    tally_.withheld |= line.selected;
    return !line.selected;
  }
  const std::uint64_t size = args_.multiline ? whole_.size() : tally_.bytes;
  if (record.offset + record.text.size() >= size) record.ending = {};
  if (args_.replacement && args_.report != Report::kJson) {
    Replace(record, args_.multiline ? whole_ : record.text, args_.multiline ? line.offset : 0);
  }
  record.matches = matches_;
  printer_.Print(record);
  return true;
}

}  // namespace shunt::commands::rg
