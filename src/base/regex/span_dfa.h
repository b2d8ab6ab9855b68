#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/huge_pages.h"
#include "base/regex/alphabet.h"
#include "base/tasks/charge.h"

namespace shunt::regex {

// Tells where a match ends, or for an NFA that runs backwards where it starts. Forwards, it prefers
// the same match as Perl. Like Dfa, it makes its states as it meets them and gives up for good if
// they become too many. One thread uses it at a time.
class SpanDfa {
 public:
  static constexpr std::size_t kNone = std::string_view::npos;

  SpanDfa(const Tree& tree, Nfa nfa);

  struct Request {
    // It pauses where no match is under way. To give one only at times costs all its states.
    std::optional<std::size_t> pauses_after;
    bool stops_at_match = false;  // Rather than find out how far that match goes.
    bool is_open_ended = false;
  };
  struct Answer {
    std::size_t end = kNone;      // Of the first match.
    bool starts_at_once = false;  // That match, or the open one, is known to start at `from`.
    std::size_t stop = 0;         // How far it has read.
    bool is_open = false;         // More text might give another answer.
  };
  // The three give none if it has given up.
  std::optional<Answer> FindEnd(std::string_view text, std::size_t from, Request request);

  struct Start {
    std::size_t at;
    std::size_t stop;  // How far back it has read.
    bool is_sole = false;
  };
  // The earliest start, from `from` on, of a match that ends at `end`.
  std::optional<Start> FindStart(std::string_view text, std::size_t from, std::size_t end);
  // The same for a match that may be under way at `at`, whatever comes there.
  std::optional<Start> FindOpenStart(std::string_view text, std::size_t from, std::size_t at);

 private:
  // The place of a state's row in the table. An entry of the table adds these flags to it.
  using State = std::uint32_t;
  static constexpr State kMatched = 1U << 26;  // Before the unit that has led here.
  static constexpr State kByFirst = 1U << 27;  // And from where the search began.
  static constexpr State kLoops = 1U << 28;    // All of ASCII leads here but the state's `exits`.
  static constexpr State kIdle = 1U << 29;     // No match is under way.
  static constexpr State kDead = 1U << 30;     // And none can start.
  static constexpr State kUnknown = 1U << 31;  // As a result, it has given up.

  // A byte that leads out of a loop. With `then`, it does so only before that byte.
  struct Exit {
    char byte = '\xff';
    std::optional<char> then;
  };
  using Exits = std::array<Exit, 3>;

  struct Meaning {
    std::vector<std::uint32_t> steps;  // Forwards, the preferred ones come first.
    std::uint32_t first_count = 0;  // How many of them are of a match from where the search began.
    Neighbour behind = Neighbour::kNone;
    bool is_seeking = false;  // A match may still start.
    bool has_sought_exits = false;
    Exits exits{};
  };
  struct Unit {
    std::string_view text() const { return {start, size}; }

    const char* start = nullptr;
    std::uint32_t size = 0;  // 0 at either end of the text.
    char32_t code = 0;       // For a stray byte, that of a surrogate, which no character has.
  };
  enum Origin : std::uint8_t { kSeeking, kAtStart, kAtAnyStep };

  void Reset();
  State Intern(Meaning meaning);
  State StateAt(Origin origin, Neighbour behind);
  State InternOrigin(Origin origin, Neighbour behind);
  Unit UnitAt(std::string_view text, std::size_t at) const;
  Unit UnitBefore(std::string_view text, std::size_t at) const;
  std::size_t ColumnOf(Unit unit);
  std::size_t AssignColumn(char32_t code, std::string_view unit);
  State Next(State state, Unit unit);
  State Enter(State state, std::size_t column, std::string_view unit);
  void SeekExits(State state, State loop);
  Exit Narrow(State loop, char byte);
  static std::size_t SkipToExit(const char* text, std::size_t at, std::size_t stop,
                                const Exits& exits);
  State Learn(State state, std::string_view unit);
  std::optional<Start> RunBack(State state, std::string_view text, std::size_t from,
                               std::size_t at);

  const Tree& tree_;
  Nfa nfa_;
  const Alphabet alphabet_;
  // After the alphabet's columns comes one for the end of the text, then those for characters.
  std::size_t width_ = 0;
  std::vector<std::uint16_t> column_by_code_;  // 0 if not known.
  std::unordered_map<std::string, std::uint16_t> column_by_traits_;

  bool flags_idle_ = false;
  bool has_given_up_ = false;
  HugeVector<State> table_;
  HugeVector<Meaning> meanings_;
  std::unordered_map<std::string, State> states_;
  std::array<std::array<State, 5>, 3> origins_{};  // By Origin and Neighbour.
  std::vector<std::uint32_t> visited_;             // For each step, the last round that came by.
  std::vector<std::uint32_t> reached_;             // And the last that led to it with a unit.
  std::uint32_t round_ = 0;
  std::size_t bytes_ = 0;
  Charge memory_{Resource::kCaches};
};

}  // namespace shunt::regex
