#include "commands/grep/rg/file_search.h"

#include <algorithm>

#include "base/io/memory_stream.h"
#include "base/text/scan.h"
#include "base/text/unicode.h"

namespace shunt::commands::rg {
namespace {

// `bytes` starts with a byte-order mark.
std::string FromUtf16(std::string_view bytes) {
  const std::size_t high = bytes.starts_with('\xFE') ? 0 : 1;
  const auto unit = [&](std::size_t at) -> char32_t {
    if (at + 1 >= bytes.size()) return 0xFFFD;
    return static_cast<unsigned char>(bytes[at + high]) << 8 |
           static_cast<unsigned char>(bytes[at + 1 - high]);
  };
  RequireMemory(2 * bytes.size());
  std::string text;
  for (std::size_t at = 2; at < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if (code >> 10 == 0x36 && unit(at + 2) >> 10 == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
    }
    AppendRune(text, code >> 11 == 0x1B ? 0xFFFD : code);
  }
  return text;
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
      needs_matches_(args.only_matching || args.column || args.color || args.replacement ||
                     args.report == Report::kJson || args.report == Report::kCountMatches),
      options_{.invert = args.invert, .most_selected = args.most_selected} {
  if (!prints_records_) return;
  options_.numbers_lines = args.line_numbers.value_or(args.column) || args.report == Report::kJson;
  options_.before = args.before;
  options_.after = args.after;
  options_.passes_all = args.passes_all;
}

std::optional<Tally> FileSearch::Search(Stream& stream, bool was_named) {
  tally_ = {};
  leaves_binary_ = !was_named && !args_.binary;
  Reader in(stream);
  if (in.Peek().starts_with("\uFEFF")) in.Consume(3);
  if (in.Peek().starts_with("\xFF\xFE") || in.Peek().starts_with("\xFE\xFF")) {
    SearchWhole(FromUtf16(in.ReadAll()));
  } else if (args_.multiline) {
    SearchWhole(in.ReadAll());
  } else {
    SearchLines(in, options_, *this);
  }
  if (tally_.first_nul && leaves_binary_ && (tally_.lines == 0 || !prints_records_))
    return std::nullopt;
  return tally_;
}

void FileSearch::SearchWhole(std::string text) {
  Reader in(MakeTextSource(std::move(text)));
  const Chunk whole = in.Take();
  in.stream().Unread(whole);
  whole_ = whole.bytes;
  next_match_ = record_end_ = 0;
  if (args_.multiline) FindMatches(whole_, all_matches_);
  SearchLines(in, options_, *this);
}

void FileSearch::FindMatches(std::string_view text, std::vector<RegexSpan>& matches) {
  matches.clear();
  ForEachMatch(expression_.matches, text, [&](RegexSpan match) {
    if (matches.size() == matches.capacity()) charge_.Add(matches.size() * sizeof(RegexSpan));
    matches.push_back(match);
  });
}

std::optional<RegexSpan> FileSearch::FindLine(std::string_view block, std::size_t from) {
  if (!args_.multiline) return expression_.lines.FindLine(block, from);
  const auto match = std::ranges::lower_bound(all_matches_, block_offset_ + from, {}, LastOf);
  if (match == all_matches_.end() || match->begin >= block_offset_ + block.size())
    return std::nullopt;
  const std::size_t hit = std::max(match->begin, block_offset_ + from) - block_offset_;
  return RegexSpan{FindLastByte(block.substr(0, hit), '\n') + 1,
                   std::min(block.find('\n', hit), block.size())};
}

bool FileSearch::OnBlock(std::string_view& block, std::uint64_t offset) {
  block_offset_ = offset;
  tally_.bytes += block.size();
  if (args_.text || tally_.first_nul || !block.contains('\0')) return true;
  tally_.first_nul = offset + block.find('\0');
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
  if (line.selected) ++tally_.lines;
  if (args_.multiline && line.offset < record_end_) return true;
  Record record{line};
  matches_.clear();
  if (line.selected != args_.invert && args_.multiline) TakeMatches(record);
  if (line.selected != args_.invert && !args_.multiline && needs_matches_)
    FindMatches(line.text, matches_);
  if (line.selected) tally_.matches += matches_.size();
  if (!prints_records_) {
    return !args_.quiet && args_.report != Report::kMatching && args_.report != Report::kOthers;
  }
  if (tally_.first_nul && args_.report != Report::kJson) {
    tally_.withheld |= line.selected;
    return !line.selected;
  }
  const std::uint64_t size = args_.multiline ? whole_.size() : tally_.bytes;
  record.terminated = record.offset + record.text.size() < size;
  if (args_.replacement && args_.report != Report::kJson) {
    Replace(record, args_.multiline ? whole_ : line.text, args_.multiline ? line.offset : 0);
  }
  record.matches = matches_;
  printer_.Print(record);
  return true;
}

}  // namespace shunt::commands::rg
