#include "base/regex/span_finder.h"

#include <algorithm>
#include <array>

#include "base/regex/shapes.h"

namespace shunt::regex {
namespace {

constexpr std::size_t kFilterSample = 16 << 10;
constexpr std::size_t kCostOfStop = 12;  // In bytes that the DFA could read meanwhile.

}  // namespace

SpanFinder::SpanFinder(const Tree& tree) : tree_(tree) {
  std::optional<Nfa> forwards = Nfa::Of(tree);
  std::optional<Nfa> backwards = Nfa::Backwards(tree, std::array{&tree.root});
  if (!forwards || !backwards) return;
  if (tree.ahead) {
    std::optional<Nfa> ahead = Nfa::Backwards(tree, std::array{&*tree.ahead});
    if (!ahead) return;
    ahead_.emplace(tree, *std::move(ahead));
  }
  forwards_.emplace(tree, *std::move(forwards));
  backwards_.emplace(tree, *std::move(backwards));
}

void SpanFinder::ChooseFilter(std::string_view sample) {
  sample_size_ = sample.size();
  filter_.reset();
  std::size_t least_cost = SIZE_MAX;
  for (const Clue& clue : FindClues(tree_)) {
    std::optional<Nfa> lead = Nfa::Backwards(tree_, clue.lead);
    if (!lead) continue;
    auto filter = std::make_unique<Filter>(ShapeFinder(clue.shapes, sample),
                                           SpanDfa(tree_, *std::move(lead)));
    // A lead such as (?s)a.* has all the text read backwards.
    const std::size_t line_start = sample.rfind('\n') + 1;
    const auto start = filter->lead.FindOpenStart(sample, 0, line_start);
    if (!start) continue;
    const std::size_t cost = std::min(sample.size(), (filter->shapes.sampled_candidates() + 1) *
                                                         (kCostOfStop + line_start - start->stop));
    if (cost >= least_cost) continue;
    least_cost = cost;
    filter_ = std::move(filter);
  }
}

std::size_t SpanFinder::Skip(std::string_view text, std::size_t& from) {
  constexpr std::ptrdiff_t kMostLoss = 256 << 10;
  const std::size_t hit = filter_->shapes.Find(text, from);
  if (hit == SpanDfa::kNone && !tree_.options.is_open_ended) return hit;
  std::size_t at = hit;
  // The text's end may cut a shape short.
  if (tree_.options.is_open_ended)
    at = std::min(at, text.size() - std::min(text.size() - from, kLongestShape));
  while (at > from && IsContinuation(text[at])) --at;
  const SpanDfa::Start start =
      filter_->lead.FindOpenStart(text, from, at).value_or(SpanDfa::Start{from, from});
  bytes_spared_ += static_cast<std::ptrdiff_t>((start.at - from) - (at - start.stop) - kCostOfStop);
  if (bytes_spared_ < -kMostLoss) filter_.reset();
  from = start.at;
  return hit;
}

SpanFinder::Finding SpanFinder::Find(std::string_view text, std::size_t from) {
  const std::size_t behind = tree_.looks_behind ? tree_.skipped : 0;
  Finding found = WithoutLookAhead(text, FindWhole(text, from - std::min(from, behind)));
  if (found.kind == Finding::Kind::kMatch) {
    found.span.begin += tree_.skipped;
    found.skipped = tree_.skipped - behind;
  } else if (found.kind == Finding::Kind::kCandidate && behind > 0) {
    found.span = {std::max(from, found.span.begin), std::min(found.span.end, text.size()) + behind};
  }
  return found;
}

SpanFinder::Finding SpanFinder::FindWhole(std::string_view text, std::size_t from) {
  if (!forwards_) return {Finding::Kind::kCandidate, {.begin = from}};
  if (const std::string_view sample = text.substr(from, kFilterSample);
      sample.size() > 3 * sample_size_)
    ChooseFilter(sample);
  SpanDfa::Request request{.stops_at_match = tree_.is_loose,
                           .is_open_ended = tree_.options.is_open_ended};
  do {
    const std::size_t hit = filter_ != nullptr ? Skip(text, from) : SpanDfa::kNone;
    if (filter_ != nullptr && hit == SpanDfa::kNone)
      return request.is_open_ended ? Starting(SpanDfa::Start{from, from}, {}) : Finding();
    request.pauses_after.reset();
    if (filter_ != nullptr) request.pauses_after = hit;
    const std::optional<SpanDfa::Answer> answer = forwards_->FindEnd(text, from, request);
    if (!answer) return {Finding::Kind::kCandidate, {from, hit}};
    if (answer->is_open || answer->end != SpanDfa::kNone) return Conclude(text, from, *answer);
    from = answer->stop;
    CheckBudget();
  } while (from < text.size());
  return {};
}

// Where the look-ahead might start in several places, PCRE2 has to choose.
SpanFinder::Finding SpanFinder::WithoutLookAhead(std::string_view text, Finding match) {
  const auto [begin, end] = match.span;
  if (!ahead_ || match.kind != Finding::Kind::kMatch || end == RegexSpan::kUnset) return match;
  const std::optional<SpanDfa::Start> seen = ahead_->FindStart(text, begin + tree_.skipped, end);
  if (seen && seen->is_sole) return {Finding::Kind::kMatch, {begin, seen->at}};
  return {Finding::Kind::kCandidate, {begin, begin}};
}

SpanFinder::Finding SpanFinder::Conclude(std::string_view text, std::size_t from,
                                         const SpanDfa::Answer& answer) {
  if (answer.is_open && answer.starts_at_once) return Starting(SpanDfa::Start{from, from}, {});
  if (answer.is_open)
    return Starting(backwards_->FindOpenStart(text, from, text.size()), {.begin = from});
  const RegexSpan bounds{from, answer.end};
  if (answer.starts_at_once) return Starting(SpanDfa::Start{from, from}, bounds);
  if (tree_.is_loose) return Starting(backwards_->FindOpenStart(text, from, answer.end), bounds);
  return Starting(backwards_->FindStart(text, from, answer.end), bounds);
}

SpanFinder::Finding SpanFinder::Starting(std::optional<SpanDfa::Start> start,
                                         RegexSpan bounds) const {
  if (start) bounds.begin = start->at;
  return {start && !tree_.is_loose ? Finding::Kind::kMatch : Finding::Kind::kCandidate, bounds};
}

}  // namespace shunt::regex
