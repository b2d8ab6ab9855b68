#include "net/scrubber.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/tasks/budget.h"
#include "base/text/text.h"

namespace shunt::net {
namespace {

constexpr std::size_t kLongestSpelling = 10;

// In lower case. The escapes that come twice are for a text that is inside another.
const std::vector<std::string>& EscapesOf(char c) {
  static const auto kEscapes = [] {
    std::array<std::vector<std::string>, 256> all;
    for (unsigned byte = ' '; byte < all.size(); ++byte) {
      for (const char* format :
           {"%{0:02x}", "%25{0:02x}", "\\u{0:04x}", "\\\\u{0:04x}", "\\x{0:02x}", "&#{0};",
            "&#{0:03};", "&#x{0:x};", "\\{1}", "\\\\{1}", "\\\\\\{1}"})
        all[byte].push_back(fmt::format(fmt::runtime(format), byte, static_cast<char>(byte)));
    }
    for (const auto& [byte, name] : {std::pair{'&', "&amp;"},
                                     {'<', "&lt;"},
                                     {'>', "&gt;"},
                                     {'"', "&quot;"},
                                     {'\'', "&apos;"},
                                     {' ', "+"}})
      all[byte].emplace_back(name);
    return all;
  }();
  return kEscapes[static_cast<unsigned char>(c)];
}

struct Match {
  std::size_t size = 0;        // Zero if there is none.
  bool is_unfinished = false;  // The text has ended where one might go on.
};

// Whether `text` starts with some spelling of `hidden`. No encoder escapes a letter or a digit.
Match MatchStart(std::string_view hidden, std::string_view text) {
  Match match;
  if (IsAlnum(hidden.front()) && hidden.front() != text.front()) return match;
  std::vector<std::size_t> ends{0};
  std::vector<std::size_t> next;
  for (const char c : hidden) {
    for (const std::size_t at : ends) {
      const std::string_view rest = text.substr(at);
      const auto consider = [&](std::string_view spelling, bool folds) {
        const std::size_t size = std::min(spelling.size(), rest.size());
        if (folds ? !EqualsFolded(rest.data(), spelling.data(), size)
                  : !spelling.starts_with(rest.substr(0, size)))
          return;
        if (size < spelling.size()) {
          match.is_unfinished = true;
        } else if (std::ranges::count(next, at + size) == 0) {
          next.push_back(at + size);
        }
      };
      consider({&c, 1}, /*folds=*/false);
      if (IsAlnum(c)) continue;
      for (const std::string& escape : EscapesOf(c)) consider(escape, /*folds=*/true);
    }
    if (next.empty()) return match;
    std::swap(ends, next);
    next.clear();
  }
  return {std::ranges::max(ends)};
}

}  // namespace

void Scrubber::Add(std::string hidden, std::string shown) {
  if (std::ranges::count(swaps_, hidden, &Swap::hidden) > 0) return;
  std::vector<Finder> starts;
  if (const std::string plain(hidden.begin(), std::ranges::find_if_not(hidden, IsAlnum));
      !plain.empty()) {
    starts.emplace_back(plain);
  } else {
    for (const char first : {hidden.front(), '%', '\\', '&', '+'})
      starts.emplace_back(std::string(1, first));
  }
  const auto shorter = std::ranges::find_if(
      swaps_, [&](const Swap& swap) { return swap.hidden.size() < hidden.size(); });
  swaps_.insert(shorter, {std::move(hidden), std::move(shown), std::move(starts)});
}

Scrubber::Place Scrubber::Find(const Swap& swap, std::string_view text, std::size_t from) {
  for (; (from = Finder::FindAny(swap.starts, text, from)) != std::string_view::npos; ++from) {
    CheckBudget();
    if (const std::size_t size = MatchStart(swap.hidden, text.substr(from)).size; size > 0)
      return {from, from + size};
  }
  return {};
}

std::string_view Scrubber::SwapAll(std::string_view text, std::string& out) const {
  std::vector<Place> places;
  for (const Swap& swap : swaps_) places.push_back(Find(swap, text, 0));
  for (std::size_t done = 0;;) {
    const auto first = std::ranges::min_element(places, {}, &Place::begin);
    if (first == places.end() || first->begin == std::string_view::npos) return text.substr(done);
    out.append(text.substr(done, first->begin - done)).append(swaps_[first - places.begin()].shown);
    done = first->end;
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (places[i].begin < done) places[i] = Find(swaps_[i], text, done);
    }
  }
}

std::size_t Scrubber::LongestUnfinished(std::string_view text) const {
  const std::size_t most = empty() ? 0 : swaps_.front().hidden.size() * kLongestSpelling;
  for (std::size_t size = std::min(text.size(), most); size > 0; --size) {
    const auto may_go_on = [&](const Swap& swap) {
      return MatchStart(swap.hidden, text.substr(text.size() - size)).is_unfinished;
    };
    if (std::ranges::any_of(swaps_, may_go_on)) return size;
  }
  return 0;
}

std::string Scrubber::Whole(std::string_view text) const {
  std::string out;
  const std::string_view rest = SwapAll(text, out);
  return out.append(rest);
}

std::string_view Scrubber::Next(std::string_view piece) {
  if (piece.empty()) return out_ = std::exchange(held_, {});
  if (!held_.empty()) piece = joined_.assign(held_).append(piece);
  out_.clear();
  std::string_view rest = SwapAll(piece, out_);
  has_swapped_ |= rest.size() < piece.size();
  held_ = rest.substr(rest.size() - LongestUnfinished(rest));
  rest.remove_suffix(held_.size());
  return out_.empty() ? rest : out_.append(rest);
}

}  // namespace shunt::net
