#include "base/regex/span_dfa.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>
#include <span>

#include "base/text/lanes.h"
#include "base/text/unicode.h"

namespace shunt::regex {
namespace {

constexpr std::size_t kBytesBetweenChecks = 64 << 10;

// Far more states than steps are a sign that they multiply, and that learning them will not end.
std::size_t MostStateBytes(const Nfa& nfa) {
  return std::min<std::size_t>((2 << 20) + nfa.steps.size() * (2 << 10), 32 << 20);
}

// Characters that get no column are worked out each time.
std::size_t ColumnsForCharacters(const Nfa& nfa) {
  if (!nfa.takes_characters) return 0;
  std::set<std::string_view> named;
  for (const Nfa::Step& step : nfa.steps) {
    if (step.unit.size() > 1) named.insert(step.unit);
  }
  return std::min<std::size_t>(named.size(), 1000) + 16;
}

}  // namespace

SpanDfa::SpanDfa(const Tree& tree, Nfa nfa)
    : tree_(tree),
      nfa_(std::move(nfa)),
      alphabet_(tree, nfa_, Alphabet::HighBytes::kOneColumn),
      width_(alphabet_.column_count() + 1 + ColumnsForCharacters(nfa_)),
      visited_(nfa_.steps.size()),
      reached_(nfa_.steps.size()) {
  Reset();
}

void SpanDfa::Reset() {
  table_ = HugeVector<State>();
  meanings_ = HugeVector<Meaning>();
  states_ = decltype(states_)();
  for (auto& states : origins_) states.fill(kUnknown);
  bytes_ = nfa_.steps.size() * 2 * sizeof(Nfa::Step);
  has_given_up_ |= !memory_.TrySet(bytes_);
  if (!has_given_up_) return;
  nfa_.steps = std::vector<Nfa::Step>();
  visited_ = std::vector<std::uint32_t>();
  reached_ = std::vector<std::uint32_t>();
  column_by_code_ = std::vector<std::uint16_t>();
  memory_.TrySet(0);
}

SpanDfa::State SpanDfa::Intern(Meaning meaning) {
  std::string key(reinterpret_cast<const char*>(meaning.steps.data()),
                  meaning.steps.size() * sizeof(std::uint32_t));
  key.append(reinterpret_cast<const char*>(&meaning.first_count), sizeof meaning.first_count);
  key += {static_cast<char>(meaning.behind), static_cast<char>(meaning.is_seeking)};
  if (const auto known = states_.find(key); known != states_.end()) return known->second;
  // A vector may hold twice what it uses.
  bytes_ += 2 * (width_ * sizeof(State) + key.size() + sizeof meaning + sizeof key);
  if (has_given_up_ || bytes_ > MostStateBytes(nfa_) ||
      !memory_.TrySet(bytes_ + 2 * column_by_code_.capacity())) {
    has_given_up_ = true;
    Reset();
    return kUnknown;
  }
  const auto state = static_cast<State>(table_.size());
  table_.resize(table_.size() + width_, kUnknown);
  meanings_.push_back(std::move(meaning));
  return states_[std::move(key)] = state;
}

inline SpanDfa::State SpanDfa::StateAt(Origin origin, Neighbour behind) {
  State& known = origins_[origin][static_cast<std::size_t>(behind)];
  return known != kUnknown ? known : known = InternOrigin(origin, behind);
}

SpanDfa::State SpanDfa::InternOrigin(Origin origin, Neighbour behind) {
  Meaning meaning{.steps = {nfa_.start},
                  .first_count = origin == kSeeking ? 1U : 0U,
                  .behind = behind,
                  .is_seeking = origin == kSeeking};
  if (origin == kAtAnyStep) {
    meaning.steps.resize(nfa_.steps.size());
    std::iota(meaning.steps.begin(), meaning.steps.end(), 0);
  }
  return Intern(std::move(meaning));
}

[[gnu::always_inline]] inline SpanDfa::Unit SpanDfa::UnitAt(std::string_view text,
                                                            std::size_t at) const {
  if (at == text.size()) return {};
  if (!nfa_.takes_characters) return {&text[at], 1};
  const Rune rune = DecodeRune(text.substr(at));
  return {&text[at], rune.size, rune.valid ? rune.code : 0xD800 + rune.code};
}

[[gnu::always_inline]] inline SpanDfa::Unit SpanDfa::UnitBefore(std::string_view text,
                                                                std::size_t at) const {
  if (at == 0) return {};
  std::size_t start = at - 1;
  while (nfa_.takes_characters && start > 0 && at - start < 4 && IsContinuation(text[start]))
    --start;
  const Unit unit = UnitAt(text, start);
  if (start + unit.size == at) return unit;
  return UnitAt(text, at - 1);
}

// `width_` if it has none.
[[gnu::always_inline]] inline std::size_t SpanDfa::ColumnOf(Unit unit) {
  if (unit.size == 0) return alphabet_.column_count();
  if (unit.code < 0x80) return alphabet_.columns()[static_cast<unsigned char>(*unit.start)];
  const std::size_t known = unit.code < column_by_code_.size() ? column_by_code_[unit.code] : 0;
  return known != 0 ? known : AssignColumn(unit.code, unit.text());
}

std::size_t SpanDfa::AssignColumn(char32_t code, std::string_view unit) {
  if (code >= column_by_code_.size()) column_by_code_.resize(code + 1);
  std::uint16_t& column = column_by_code_[code];
  CheckBudget();
  std::string traits{static_cast<char>(alphabet_.NeighbourOf(unit))};
  for (const CharSet& set : tree_.sets) traits += set.Match(unit, 0) > 0 ? '1' : '0';
  if (std::ranges::count(nfa_.steps, unit, &Nfa::Step::unit) > 0) traits += unit;
  const std::size_t next = alphabet_.column_count() + 1 + column_by_traits_.size();
  if (next >= width_ && !column_by_traits_.contains(traits)) return column = width_;
  return column = column_by_traits_.try_emplace(std::move(traits), next).first->second;
}

[[gnu::always_inline]] inline SpanDfa::State SpanDfa::Next(State state, Unit unit) {
  const std::size_t column = ColumnOf(unit);
  const State known = column < width_ ? table_[state + column] : kUnknown;
  return known != kUnknown ? known : Enter(state, column, unit.text());
}

SpanDfa::State SpanDfa::Enter(State state, std::size_t column, std::string_view unit) {
  const State next = Learn(state, unit);
  if (column < width_ && next != kUnknown) table_[state + column] = next;
  const bool loops = next < kLoops && (next & (kMatched - 1)) == state;
  if (loops && !nfa_.is_backwards &&
      !std::exchange(meanings_[state / width_].has_sought_exits, true))
    SeekExits(state, next);
  return has_given_up_ ? kUnknown : next;
}

// Within .* it pays to search for the few bytes that change anything, unless they are common.
void SpanDfa::SeekExits(State state, State loop) {
  Exits exits;
  std::size_t count = 0;
  for (unsigned code = 0; code < 0x80; ++code) {
    const auto byte = static_cast<char>(code);
    if (Next(state, {&byte, 1}) == loop) continue;
    if (has_given_up_ || count == exits.size()) return;
    exits[count++].byte = byte;
  }
  for (Exit& exit : std::span(exits).first(count)) {
    if (loop == state) exit = Narrow(state, exit.byte);
    if (has_given_up_ || (!exit.then && (exit.byte == ' ' || exit.byte == 'e'))) return;
  }
  meanings_[state / width_].exits = exits;
  for (unsigned code = 0; code < 0x80; ++code) {
    State& entry = table_[state + alphabet_.columns()[code]];
    if (entry == loop) entry |= kLoops;
  }
}

// After the "e" of .*?end, all but "n" lead where they would have led without it.
SpanDfa::Exit SpanDfa::Narrow(State loop, char byte) {
  const State after = Next(loop, {&byte, 1});
  if (after >= kMatched) return {byte};
  // Or learning its steps would seek its exits, and theirs, without end.
  const bool has_sought = std::exchange(meanings_[after / width_].has_sought_exits, true);
  std::string others;
  for (unsigned code = 0; code < 0x80 && others.size() < 2; ++code) {
    const auto next = static_cast<char>(code);
    const State with = Next(after, {&next, 1});
    if (has_given_up_) return {byte};
    if ((with & ~kLoops) != Next(loop, {&next, 1})) others += next;
  }
  meanings_[after / width_].has_sought_exits = has_sought;
  return {byte, others.size() == 1 ? std::optional(others.front()) : std::nullopt};
}

// Stops at one of `exits`, before a byte beyond ASCII, or a little before `stop`.
std::size_t SpanDfa::SkipToExit(const char* text, std::size_t at, std::size_t stop,
                                const Exits& exits) {
  for (; at + kLaneCount < stop; at += kLaneCount) {
    std::uint32_t bits = PortableLanes::Equal(text + at, '\xff', '\x7f');
    bits |= bits >> 1 | (text[at + kLaneCount] & 0x80 ? 1U << (kLaneCount - 1) : 0);
    for (const Exit& exit : exits) {
      if (exit.byte == '\xff') break;
      bits |= PortableLanes::Equal(text + at, exit.byte) &
              (exit.then ? PortableLanes::Equal(text + at + 1, *exit.then) : ~0U);
    }
    if (bits != 0) return at + std::countr_zero(bits);
  }
  return at;
}

SpanDfa::State SpanDfa::Learn(State state, std::string_view unit) {
  CheckBudget();
  const Meaning& now = meanings_[state / width_];
  Meaning next{.behind = alphabet_.NeighbourOf(unit), .is_seeking = now.is_seeking};
  const auto [before, after] =
      nfa_.is_backwards ? std::pair(next.behind, now.behind) : std::pair(now.behind, next.behind);
  std::vector<std::uint32_t> pending;  // The last one is the most preferred.
  if (now.is_seeking) pending.push_back(nfa_.start);
  pending.insert(pending.end(), now.steps.rbegin(), now.steps.rend());
  const std::size_t later_count = pending.size() - now.first_count;
  State flags = 0;
  bool is_first = true;
  for (++round_; !pending.empty();) {
    is_first &= pending.size() > later_count;
    const std::uint32_t index = pending.back();
    pending.pop_back();
    if (std::exchange(visited_[index], round_) == round_) continue;
    const Nfa::Step& step = nfa_.steps[index];
    if (step.kind == Nfa::Step::Kind::kMatch) {
      flags = is_first ? kMatched | kByFirst : kMatched;
      next.is_seeking = false;
      if (!nfa_.is_backwards) break;
    } else if (step.kind == Nfa::Step::Kind::kFork ||
               (step.kind == Nfa::Step::Kind::kEdge && alphabet_.Holds(step.edge, before, after))) {
      pending.insert(pending.end(), step.next.rbegin(), step.next.rend());
    } else if (alphabet_.Takes(step, unit) &&
               std::exchange(reached_[step.next.front()], round_) != round_) {
      next.steps.push_back(step.next.front());
      if (is_first) ++next.first_count;
    }
  }
  if (nfa_.is_backwards) std::ranges::sort(next.steps);
  if (next.steps.empty() && !next.is_seeking) return flags | kDead;
  if (next.steps.empty() && flags_idle_) flags |= kIdle;
  const State place = Intern(std::move(next));
  return place == kUnknown ? kUnknown : place | flags;
}

std::optional<SpanDfa::Answer> SpanDfa::FindEnd(std::string_view text, std::size_t from,
                                                Request request) {
  if (std::exchange(flags_idle_, request.pauses_after.has_value()) != flags_idle_) Reset();
  State state = StateAt(kSeeking, alphabet_.NeighbourOf(UnitBefore(text, from).text()));
  if (state == kUnknown) return std::nullopt;
  const auto* const bytes = reinterpret_cast<const unsigned char*>(text.data());
  const std::uint8_t* const columns = alphabet_.columns().data();
  const State least_special = request.stops_at_match ? kMatched : kLoops;
  std::size_t end = kNone;
  State at_end = 0;
  const auto answer = [&](std::size_t stop, bool is_open) {
    const bool starts_at_once =
        is_open ? meanings_[state / width_].first_count > 0 : (at_end & kByFirst) != 0;
    return Answer{end, starts_at_once, stop, is_open};
  };
  for (std::size_t at = from, stop = from;;) {
    if (at >= stop) {
      if (at > from) CheckBudget();
      stop = std::min(text.size(), at + kBytesBetweenChecks);
    }
    for (const State* const table = table_.data(); at < stop; ++at) {
      State next = table[state + columns[bytes[at]]];
      if (next >= kMatched) [[unlikely]] {
        if (next >= least_special) break;
        end = at;
        at_end = next;
        next &= kMatched - 1;
      }
      state = next;
    }
    if (at == text.size() && request.is_open_ended) return answer(at, /*is_open=*/true);
    const Unit unit = UnitAt(text, at);
    const State next = Next(state, unit);
    if (next == kUnknown) return std::nullopt;
    if ((next & kLoops) != 0 && next < kLoops + least_special)
      at = SkipToExit(text.data(), at + 1, stop, meanings_[state / width_].exits) - 1;
    if ((next & kMatched) != 0) {
      end = at;
      at_end = next;
    }
    at += unit.size;
    if (unit.size == 0 || (next & kDead) != 0 || (request.stops_at_match && end != kNone) ||
        ((next & kIdle) != 0 && at > request.pauses_after.value_or(kNone)))
      return answer(at, /*is_open=*/false);
    state = next & (kMatched - 1);
  }
}

std::optional<SpanDfa::Start> SpanDfa::FindStart(std::string_view text, std::size_t from,
                                                 std::size_t end) {
  return RunBack(StateAt(kAtStart, alphabet_.NeighbourOf(UnitAt(text, end).text())), text, from,
                 end);
}

std::optional<SpanDfa::Start> SpanDfa::FindOpenStart(std::string_view text, std::size_t from,
                                                     std::size_t at) {
  return RunBack(StateAt(kAtAnyStep, Neighbour::kNone), text, from, at);
}

std::optional<SpanDfa::Start> SpanDfa::RunBack(State state, std::string_view text, std::size_t from,
                                               std::size_t at) {
  if (state == kUnknown) return std::nullopt;
  const auto* const bytes = reinterpret_cast<const unsigned char*>(text.data());
  const std::uint8_t* const columns = alphabet_.columns().data();
  const std::size_t last = at;
  std::size_t start = at;
  std::size_t start_count = 0;
  for (std::size_t stop = at;;) {
    if (at <= stop) {
      if (at < last) CheckBudget();
      stop = at - std::min(at - from, kBytesBetweenChecks);
    }
    for (const State* const table = table_.data(); at > stop; --at) {
      State next = table[state + columns[bytes[at - 1]]];
      if (next >= kMatched) {
        if (next >= kIdle) break;
        start = at;
        ++start_count;
        next -= kMatched;
      }
      state = next;
    }
    const Unit unit = UnitBefore(text, at);
    const State next = Next(state, unit);
    if (next == kUnknown) return std::nullopt;
    if ((next & kMatched) != 0) {
      start = at;
      ++start_count;
    }
    if (at == from || at - unit.size < from || (next & kDead) != 0)
      return Start{start, at, start_count == 1};
    at -= unit.size;
    state = next & (kMatched - 1);
  }
}

}  // namespace shunt::regex
