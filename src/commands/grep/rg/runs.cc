#include "commands/grep/rg/runs.h"

#include <algorithm>

#include "base/text/scan.h"
#include "commands/grep/searcher.h"

namespace shunt::commands::rg {

void Runs::Find(const Regex& regex, std::string_view text, const Args& args) {
  text_ = text;
  matches_.clear();
  runs_.clear();
  if (!args.invert) {
    ForEachMatch(regex, text, [&](RegexSpan match) {
      if (matches_.size() < args.most_selected) AddLinesOf(match);
      KeepSpan(matches_, match, charge_);
    });
    return;
  }
  // With -v, ripgrep goes on after a match's last line.
  for (std::size_t from = 0; from < text.size();) {
    CheckBudget();
    const std::optional<RegexSpan> match = regex.Search(text, from);
    if (!match) return;
    AddLinesOf(*match);
    from = match->begin == text.size() ? text.size() : runs_.back().end;
  }
}

std::optional<RegexSpan> Runs::At(std::size_t offset) const {
  const auto run = std::ranges::upper_bound(runs_, offset, {}, &RegexSpan::end);
  return run == runs_.end() ? std::nullopt : std::optional(*run);
}

void Runs::MatchesIn(RegexSpan run, std::vector<RegexSpan>& matches) const {
  // An empty match may lie at the end of a last line that has no newline.
  const std::size_t stop = run.end + (text_[run.end - 1] == '\n' ? 0 : 1);
  for (auto match = std::ranges::lower_bound(matches_, run.begin, {}, &RegexSpan::begin);
       match != matches_.end() && match->begin < stop; ++match) {
    matches.push_back({match->begin - run.begin, std::min(match->end, run.end) - run.begin});
  }
}

void Runs::AddLinesOf(RegexSpan match) {
  const std::size_t last = match.empty() ? match.end : match.end - 1;
  if (!runs_.empty() && last < runs_.back().end) return;
  const RegexSpan lines{FindLastByte(text_.substr(0, match.begin), '\n') + 1,
                        std::min(text_.find('\n', last), text_.size() - 1) + 1};
  if (lines.empty()) return;
  if (runs_.empty() || runs_.back().end < lines.begin) KeepSpan(runs_, lines, charge_);
  runs_.back().end = lines.end;
}

}  // namespace shunt::commands::rg
