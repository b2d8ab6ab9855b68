#include "commands/grep/rg/runs.h"

#include <algorithm>

#include "base/io/block_pool.h"
#include "base/text/scan.h"
#include "commands/grep/searcher.h"

namespace shunt::commands::rg {

Chunk Runs::Pull() {
  if (has_ended_) return {};
  if (!piece_.empty()) DropPiece();
  while (piece_.empty() && !has_ended_) {
    Grow();
    const std::size_t unsettled = Find(has_ended_ ? expression_.matches : *expression_.open_ended);
    piece_.end = window_->size();
    if (!has_ended_) CutBefore(unsettled);
  }
  return {piece_.In(*window_), window_};
}

// Its last newline stays, for ^, \A and \b to see.
void Runs::DropPiece() {
  const std::size_t dropped = piece_.end - 1;
  window_ = std::make_shared<std::string>(window().substr(dropped));
  window_offset_ += dropped;
  earlier_matches_ += matches_.size();
  piece_ = {1, 1};
}

// To twice the size at least, so that a long match is not searched too often.
void Runs::Grow() {
  std::string& text = *window_;
  if (!expression_.open_ended) {
    text = in_.ReadAll();
    has_ended_ = true;
    return;
  }
  const std::size_t wanted = std::max(kPooledBlockSize, 2 * text.size());
  while (text.size() < wanted || !text.ends_with('\n')) {
    std::string_view bytes = in_.Peek().substr(0, kPooledBlockSize);
    if ((has_ended_ = bytes.empty())) return;
    const std::size_t end = bytes.find('\n', wanted - std::min(text.size(), wanted));
    if (end != std::string_view::npos) bytes = bytes.substr(0, end + 1);
    window_charge_.Set(text.size() + bytes.size());
    if (text.capacity() < wanted && bytes.size() > kPooledBlockSize / 4) text.reserve(2 * wanted);
    text += bytes;
    in_.Consume(bytes.size());
  }
}

std::size_t Runs::Find(const Regex& regex) {
  matches_.clear();
  runs_.clear();
  const std::string_view text = window();
  std::size_t unsettled = text.size();
  if (!args_.invert) {
    const auto show = [&](RegexSpan match) {
      if (earlier_matches_ + matches_.size() < args_.most_selected) AddLinesOf(match);
    };
    const auto keep = [&](RegexSpan match) {
      if (match.end == RegexSpan::kUnset) {
        unsettled = match.begin;
        return;
      }
      show(match);
      KeepSpan(matches_, match, charge_);
    };
    // An empty match just after another is not counted, but its line is shown.
    ForEachMatch(regex, text, keep, piece_.begin, show);
    return unsettled;
  }
  // With -v, ripgrep goes on after a match's last line.
  for (std::size_t from = piece_.begin; from < text.size();) {
    CheckBudget();
    const std::optional<RegexSpan> match = regex.Search(text, from);
    if (!match) break;
    if (match->end == RegexSpan::kUnset) return match->begin;
    AddLinesOf(*match);
    from = match->begin == text.size() ? text.size() : runs_.back().end;
  }
  return unsettled;
}

// A run that ends just there is held back too, since the next line might join it.
void Runs::CutBefore(std::size_t unsettled) {
  piece_.end = FindLastByte(window().substr(0, std::min(unsettled, piece_.end - 1)), '\n') + 1;
  for (; !runs_.empty() && runs_.back().end >= piece_.end; runs_.pop_back())
    piece_.end = std::min(piece_.end, runs_.back().begin);
  while (!matches_.empty() && matches_.back().begin >= piece_.end) matches_.pop_back();
}

std::optional<RegexSpan> Runs::At(std::size_t offset) const {
  const auto run = std::ranges::upper_bound(runs_, offset - window_offset_, {}, &RegexSpan::end);
  if (run == runs_.end()) return std::nullopt;
  return RegexSpan{window_offset_ + run->begin, window_offset_ + run->end};
}

void Runs::MatchesIn(RegexSpan run, std::vector<RegexSpan>& matches) const {
  run = {run.begin - window_offset_, run.end - window_offset_};
  // An empty match may lie at the end of a last line that has no newline.
  const std::size_t stop = run.end + (window()[run.end - 1] == '\n' ? 0 : 1);
  for (auto match = std::ranges::lower_bound(matches_, run.begin, {}, &RegexSpan::begin);
       match != matches_.end() && match->begin < stop; ++match) {
    matches.push_back({match->begin - run.begin, std::min(match->end, run.end) - run.begin});
  }
}

std::size_t Runs::EndOfMatchBefore(RegexSpan match) const {
  const auto own = std::ranges::lower_bound(matches_, match.begin, {}, &RegexSpan::begin);
  return own == matches_.begin() ? piece_.begin : std::prev(own)->end;
}

void Runs::AddLinesOf(RegexSpan match) {
  const std::size_t last = match.empty() ? match.end : match.end - 1;
  if (!runs_.empty() && last < runs_.back().end) return;
  const std::string_view text = window();
  const RegexSpan lines{FindLastByte(text.substr(0, match.begin), '\n') + 1,
                        std::min(text.find('\n', last), text.size() - 1) + 1};
  if (lines.empty()) return;
  if (runs_.empty() || runs_.back().end < lines.begin) KeepSpan(runs_, lines, charge_);
  runs_.back().end = lines.end;
}

}  // namespace shunt::commands::rg
