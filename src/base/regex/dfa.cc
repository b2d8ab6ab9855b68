#include "base/regex/dfa.h"

#include <algorithm>
#include <array>

#include "base/text/scan.h"
#include "base/text/unicode.h"

namespace shunt::regex {
namespace {

using StepKind = Nfa::Step::Kind;

constexpr std::size_t kMostBytes = 16 << 20;
constexpr std::size_t kBetweenChecks = 64 << 10;

std::size_t SizeOfCharacter(unsigned char first) {
  return first < 0xC2 || first > 0xF4 ? 1 : first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
}

}  // namespace

Dfa::Dfa(const Tree& tree) : nfa_(Nfa::Of(tree)) {
  if (!nfa_) return;
  alphabet_ = Alphabet(tree, *nfa_, Alphabet::HighBytes::kEachItsOwn);
  width_ = alphabet_.column_count() + 1;
  visited_.resize(nfa_->steps.size());
  bytes_ = nfa_->steps.size() * 2 * sizeof(Nfa::Step);
  // No state may have the place of a special value.
  table_.resize(kGaveUp + 1);
  start_ = Intern({});
}

Dfa::State Dfa::Intern(Meaning meaning) {
  std::string key(reinterpret_cast<const char*>(meaning.steps.data()),
                  meaning.steps.size() * sizeof(std::uint32_t));
  key.append(meaning.begun).resize(key.size() + 3 - meaning.begun.size());
  key += static_cast<char>(meaning.before);
  if (const auto known = states_.find(key); known != states_.end()) return known->second;
  // A vector may hold twice what it uses.
  bytes_ += 2 * (width_ * sizeof(State) + key.size() + sizeof meaning + sizeof key);
  if (bytes_ > kMostBytes || !memory_.TrySet(bytes_)) {
    nfa_.reset();
    table_ = HugeVector<State>();
    meanings_ = HugeVector<Meaning>();
    states_ = decltype(states_)();
    memory_.TrySet(0);
    return kGaveUp;
  }
  const auto state = static_cast<State>(table_.size());
  table_.resize(table_.size() + width_);
  meanings_.push_back(std::move(meaning));
  return states_[std::move(key)] = state;
}

bool Dfa::Take(Meaning& meaning, std::string_view unit) {
  const Neighbour after = alphabet_.NeighbourOf(unit);
  std::vector<std::uint32_t> pending = std::exchange(meaning.steps, {});
  pending.push_back(nfa_->start);
  for (++round_; !pending.empty();) {
    const std::uint32_t index = pending.back();
    pending.pop_back();
    if (std::exchange(visited_[index], round_) == round_) continue;
    const Nfa::Step& step = nfa_->steps[index];
    if (step.kind == StepKind::kMatch) return true;
    if (step.kind == StepKind::kFork ||
        (step.kind == StepKind::kEdge && alphabet_.Holds(step.edge, meaning.before, after))) {
      pending.insert(pending.end(), step.next.begin(), step.next.end());
    } else if (alphabet_.Takes(step, unit)) {
      meaning.steps.push_back(step.next.front());
    }
  }
  std::ranges::sort(meaning.steps);
  meaning.steps.erase(std::ranges::unique(meaning.steps).begin(), meaning.steps.end());
  meaning.before = after;
  return false;
}

bool Dfa::TakeStrayBytes(Meaning& meaning) {
  return std::ranges::any_of(std::exchange(meaning.begun, {}),
                             [&](const char& byte) { return Take(meaning, {&byte, 1}); });
}

Dfa::State Dfa::Learn(State state, char byte) {
  CheckBudget();
  Meaning meaning = meanings_[(state - start_) / width_];
  bool has_matched = !IsContinuation(byte) && TakeStrayBytes(meaning);
  std::string& begun = meaning.begun += byte;
  if (!has_matched && (!nfa_->takes_characters || begun.size() == SizeOfCharacter(begun.front()))) {
    has_matched =
        DecodeRune(begun).valid ? Take(meaning, std::exchange(begun, {})) : TakeStrayBytes(meaning);
  }
  const State next = has_matched ? kMatched : Intern(std::move(meaning));
  if (next != kGaveUp) table_[state + alphabet_.columns()[static_cast<unsigned char>(byte)]] = next;
  return next;
}

bool Dfa::MatchesAtEnd(State state) {
  State& known = table_[state + width_ - 1];
  if (known == kUnknown) {
    Meaning meaning = meanings_[(state - start_) / width_];
    known = TakeStrayBytes(meaning) || Take(meaning, {}) ? kMatched : state;
  }
  return known == kMatched;
}

std::optional<bool> Dfa::Contains(std::string_view text) {
  State state = start_;
  for (std::size_t at = 0; at < text.size(); at += kBetweenChecks) {
    if (at > 0) CheckBudget();
    for (const char byte : text.substr(at, kBetweenChecks)) {
      state = Next(state, byte);
      if (state <= kGaveUp) return state == kMatched ? std::optional(true) : std::nullopt;
    }
  }
  return MatchesAtEnd(state);
}

// Takes one byte, or after a match the rest of the line. False if it has given up.
bool Dfa::Advance(Lane& lane, std::string_view lines) {
  lane.state = Next(lane.state, *lane.at);
  if (lane.state != kMatched) {
    ++lane.at;
    return lane.state != kGaveUp;
  }
  const auto hit = static_cast<std::size_t>(lane.at - lines.data());
  const std::size_t end = std::min(lines.find('\n', hit), lines.size());
  lane.found.push_back({FindLastByte(lines.substr(0, hit), '\n') + 1, end});
  lane.at = lines.data() + std::min(end + 1, lines.size());
  lane.state = start_;
  return true;
}

// Until one of them ends. Each look-up waits for the last of its own lane, so several lanes take
// hardly longer than one.
template <std::size_t kCount>
bool Dfa::RunSideBySide(Lane* lanes, std::string_view lines) {
  while (true) {
    std::array<const unsigned char*, kCount> bytes;
    std::array<State, kCount> states;
    std::size_t size = kBetweenChecks;
    for (std::size_t k = 0; k < kCount; ++k) {
      size = std::min<std::size_t>(size, lanes[k].end - lanes[k].at);
      bytes[k] = reinterpret_cast<const unsigned char*>(lanes[k].at);
      states[k] = lanes[k].state;
    }
    if (size == 0) return true;
    const State* const table = table_.data();
    const std::uint8_t* const columns = alphabet_.columns().data();
    std::size_t done = 0;
    std::size_t special = kCount;
    for (; done < size && special == kCount; ++done) {
#pragma GCC unroll 4
      for (std::size_t k = 0; k < kCount; ++k) {
        const State next = table[states[k] + columns[bytes[k][done]]];
        if (next <= kGaveUp) [[unlikely]] {
          special = k;
          break;
        }
        states[k] = next;
      }
    }
    for (std::size_t k = 0; k < kCount; ++k) {
      lanes[k].at += done - (k >= special ? 1 : 0);
      lanes[k].state = states[k];
    }
    if (special == kCount) CheckBudget();
    if (special < kCount && !Advance(lanes[special], lines)) return false;
  }
}

bool Dfa::FindLines(std::string_view lines, std::size_t from, std::vector<RegexSpan>& found) {
  constexpr std::size_t kLanes = 4;
  std::array<Lane, kLanes> lanes;
  for (std::size_t k = 0; k < kLanes; ++k) {
    const std::size_t share = (lines.size() - from) / (kLanes - k);
    const std::size_t end = std::min(lines.find('\n', from + share), lines.size() - 1) + 1;
    lanes[k] = {lines.data() + std::exchange(from, end), lines.data() + end, start_};
  }
  if (!RunSideBySide<kLanes>(lanes.data(), lines)) return false;
  for (Lane& lane : lanes) {
    if (!RunSideBySide<1>(&lane, lines)) return false;
  }
  for (const Lane& lane : lanes) {
    found.insert(found.end(), lane.found.begin(), lane.found.end());
    // Only the last line can lack its newline.
    if (lane.state != start_ && lane.at[-1] != '\n' && MatchesAtEnd(lane.state))
      found.push_back({FindLastByte(lines, '\n') + 1, lines.size()});
  }
  return true;
}

}  // namespace shunt::regex
