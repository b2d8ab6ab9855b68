#include "commands/grep/rg/file_search.h"

#include <algorithm>
#include <utility>

#include "base/io/memory_stream.h"
#include "base/text/unicode.h"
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
  options_.only_counts = !prints_records_ && !lists && !needs_matches_ &&
                         !expression_.spans_lines && !args.stops_at_mismatch;
  options_.can_scan_ahead = !expression_.spans_lines;
  options_.may_seem_empty = !args.invert && !args.passes_all && !args.stats &&
                            args.report != Report::kJson && args.encoding == "auto";
  // There -m counts matches, as the runs do.
  if (expression_.spans_lines && !args.invert) options_.most_selected = UINT64_MAX;
  if (needs_matches_ && !args.crlf && !expression_.spans_lines)
    options_.spans = &expression_.matches;
  if (!prints_records_) return;
  options_.numbers_lines = args.line_numbers.value_or(args.column) || args.report == Report::kJson;
  options_.before = args.lines_before();
  options_.after = args.lines_after();
  options_.passes_all = args.passes_all;
}

std::optional<Tally> FileSearch::Search(Reader& in, bool was_named, const BlockScan& start) {
  tally_ = {.spans_lines = expression_.spans_lines};
  end_of_taken_run_ = 0;
  leaves_binary_ = !was_named && !args_.binary;
  constexpr std::size_t kMostMapped = 10;
  is_mapped_ = was_named && !args_.roots().empty() && args_.roots().size() <= kMostMapped &&
               std::ranges::count(args_.roots(), "-") == 0 && in.stream().Info().is_regular();
  is_mapped_ |= expression_.spans_lines;
  if (std::optional<std::string> text = Transcode(in, args_.encoding)) {
    Reader decoded(MakeChunkSource(Chunk::Own(*std::move(text))));
    SearchAll(decoded, {});
  } else {
    SearchAll(in, start);
  }
  if (tally_.first_nul && leaves_binary_ && (tally_.lines == 0 || !prints_records_))
    return std::nullopt;
  return tally_;
}

BlockScan FileSearch::ScanStart(Reader& in) {
  BlockScan start = commands::ScanStart(in, options_, *this);
  if (!expression_.spans_lines || !expression_.open_ended || !options_.may_seem_empty) return start;
  try {
    const std::string_view text = in.Peek();
    // A byte-order mark changes how the rest is read.
    if (text.size() == in.stream().Info().size && IsAscii(text.substr(0, 1)) &&
        !text.contains('\0') && !expression_.matches.Contains(text))
      in.Consume(text.size());
  } catch (const StreamError&) {
    // The search will meet it again.
  }
  return start;
}

void FileSearch::SearchAll(Reader& in, const BlockScan& start) {
  std::optional<Reader> pieces;
  if (expression_.spans_lines) pieces.emplace(runs_.emplace(in, expression_, args_));
  const SearchResult result = SearchLines(pieces ? *pieces : in, options_, *this, start);
  if (options_.only_counts) tally_.lines = result.selected;
}

void FileSearch::FindMatches(std::string_view text) {
  ForEachMatch(expression_.matches, text,
               [&](RegexSpan match) { KeepSpan(matches_, match, charge_); });
}

std::size_t FileSearch::FindLines(std::string_view block, std::size_t from,
                                  std::vector<RegexSpan>& found) {
  if (!expression_.spans_lines && !args_.crlf)
    return expression_.lines.FindLines(block, from, '\n', found);
  if (expression_.spans_lines) return FindLinesOfRun(block, from, found);
  const std::optional<RegexSpan> line = FindLineBeforeReturn(expression_.lines, block, from);
  if (line) found.push_back(*line);
  return line ? std::min(line->end + 1, block.size()) : block.size();
}

std::size_t FileSearch::FindLinesOfRun(std::string_view block, std::size_t from,
                                       std::vector<RegexSpan>& found) const {
  constexpr std::size_t kMostBytes = 16 << 10;
  const std::optional<RegexSpan> run = runs_->At(block_offset_ + from);
  if (!run || run->begin >= block_offset_ + block.size()) return block.size();
  std::size_t at = std::max(run->begin, block_offset_ + from) - block_offset_;
  const std::size_t stop = std::min({run->end - block_offset_, block.size(), at + kMostBytes});
  do {
    found.push_back({at, std::min(block.find('\n', at), block.size())});
    at = found.back().end + 1;
  } while (at < stop);
  return std::min(at, block.size());
}

bool FileSearch::OnBlock(std::string_view& block, std::uint64_t offset, bool has_nul) {
  block_offset_ = offset;
  tally_.bytes += block.size();
  if (args_.text || !has_nul) return true;
  constexpr std::uint64_t kMappedStart = 64 << 10;
  const std::uint64_t nul = offset + block.find('\0');
  if (is_mapped_ && nul >= kMappedStart) return true;
  if (!tally_.first_nul) tally_.first_nul = nul;
  if (!is_mapped_ && !leaves_binary_) EndLinesAtNuls(block, without_nuls_);
  return !leaves_binary_;
}

// Extends a run's first line over all of it. False for its other lines.
bool FileSearch::TakeRun(Record& record) {
  const std::optional<RegexSpan> run = runs_->At(record.offset);
  if (!run || run->begin != record.offset) return false;
  end_of_taken_run_ = run->end;
  record.text = runs_->window().substr(run->begin - runs_->window_offset(), run->size());
  record.ending = {};
  record.is_run = true;
  runs_->MatchesIn(*run, matches_);
  return true;
}

void FileSearch::Expand(const Record& record, std::size_t previous_end, RegexSpan match,
                        std::string& out) const {
  if (!record.is_run)
    return expression_.Expand(*args_.replacement, record.text, previous_end, match, out);
  const std::size_t start = record.offset - runs_->window_offset();
  match = {start + match.begin, start + match.end};
  expression_.Expand(*args_.replacement, runs_->window(), runs_->EndOfMatchBefore(match), match,
                     out);
}

void FileSearch::ListReplacements(Record& record) {
  replacements_.clear();
  std::size_t size = 0;
  for (std::size_t previous_end = 0; const RegexSpan& match : matches_) {
    Expand(record, std::exchange(previous_end, match.end), match, replacements_.emplace_back());
    RequireMemory(size += sizeof(std::string) + replacements_.back().size());
  }
  record.replacements = replacements_;
}

void FileSearch::Replace(Record& record) {
  replaced_.clear();
  std::size_t copied = 0;
  for (RegexSpan& match : matches_) {
    replaced_ += record.text.substr(copied, match.begin - copied);
    const std::size_t previous_end = std::exchange(copied, std::min(match.end, record.text.size()));
    const std::size_t begin = replaced_.size();
    Expand(record, previous_end, match, replaced_);
    RequireMemory(replaced_.size());
    match = {begin, replaced_.size()};
  }
  record.text = replaced_ += record.text.substr(copied);
}

// ripgrep shows a hit as one also in the context after the last that -m allows.
bool FileSearch::IsLateHit(const FoundLine& line) const {
  return tally_.lines >= options_.most_selected && !args_.passes_all && !expression_.spans_lines &&
         expression_.lines.Contains(line.text) != args_.invert;
}

bool FileSearch::OnLine(const FoundLine& found) {
  if (found.selected && found.offset < end_of_taken_run_) {
    ++tally_.lines;
    return true;
  }
  FoundLine line = found;
  line.selected = line.selected || IsLateHit(line);
  if (args_.stops_at_mismatch && tally_.lines > 0 && line.after_gap) return false;
  if (line.selected) ++tally_.lines;
  Record record{line};
  matches_.clear();
  if (expression_.spans_lines && line.selected && !args_.invert) {
    if (!TakeRun(record)) return true;
  } else {
    if (args_.crlf && line.text.ends_with('\r')) {
      record.text.remove_suffix(1);
      record.ending = "\r\n";
    }
    if (line.spans) matches_.assign(line.spans->begin(), line.spans->end());
    if (!line.spans && line.selected != args_.invert && needs_matches_) FindMatches(record.text);
  }
  if (line.selected) tally_.matches += matches_.size();
  if (is_mapped_ && (prints_records_ || leaves_binary_) && !args_.text && !tally_.first_nul &&
      record.text.contains('\0'))
    tally_.first_nul = line.offset + record.text.find('\0');
  if (tally_.first_nul && leaves_binary_) {
    tally_.lines -= line.selected ? 1 : 0;
    return false;
  }
  if (!prints_records_) return !options_.stops_at_first;
  if (tally_.first_nul && args_.report != Report::kJson) {
    tally_.withheld |= line.selected;
    return !line.selected;
  }
  if (record.offset + record.text.size() >= tally_.bytes) record.ending = {};
  if (args_.replacement) args_.report == Report::kJson ? ListReplacements(record) : Replace(record);
  record.matches = matches_;
  printer_.Print(record);
  return true;
}

}  // namespace shunt::commands::rg
