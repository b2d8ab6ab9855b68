#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/huge_pages.h"
#include "base/regex/alphabet.h"
#include "base/tasks/charge.h"

namespace shunt::regex {

// Tells whether there is a match, with one look-up for each byte. It makes its states as it meets
// them, and gives up for good if they become too many. One thread uses it at a time.
class Dfa {
 public:
  explicit Dfa(const Tree& tree);

  bool is_usable() const { return nfa_.has_value(); }

  // None if it has given up.
  std::optional<bool> Contains(std::string_view text);
  // For a tree of RegexNewlines::kLines: appends the matching lines from `from` on, which is the
  // start of one. False, with nothing appended, if it has given up.
  bool FindLines(std::string_view lines, std::size_t from, std::vector<RegexSpan>& found);

 private:
  // The place of a state's row in the table, or one of the three below.
  using State = std::uint32_t;
  static constexpr State kUnknown = 0;
  static constexpr State kMatched = 1;
  static constexpr State kGaveUp = 2;

  struct Meaning {
    std::vector<std::uint32_t> steps;  // Sorted. The start is implied.
    Neighbour before = Neighbour::kNone;
    std::string begun;  // The first bytes of a character.
  };

  struct Lane {
    const char* at;
    const char* end;
    State state;
    std::vector<RegexSpan> found;
  };

  State Intern(Meaning meaning);
  State Next(State state, char byte) {
    const State known = table_[state + alphabet_.columns()[static_cast<unsigned char>(byte)]];
    return known != kUnknown ? known : Learn(state, byte);
  }
  State Learn(State state, char byte);
  // Whether a match ends with the text.
  bool MatchesAtEnd(State state);
  // Whether a match ends before `unit`, which is empty at the end of the text.
  bool Take(Meaning& meaning, std::string_view unit);
  bool TakeStrayBytes(Meaning& meaning);

  template <std::size_t kCount>
  bool RunSideBySide(Lane* lanes, std::string_view lines);
  bool Advance(Lane& lane, std::string_view lines);

  std::optional<Nfa> nfa_;
  Alphabet alphabet_;
  std::size_t width_ = 0;  // The last column is for the end of the text.
  HugeVector<State> table_;
  HugeVector<Meaning> meanings_;
  std::unordered_map<std::string, State> states_;
  State start_ = kGaveUp;
  std::vector<std::uint32_t> visited_;  // For each step, the last round that came by.
  std::uint32_t round_ = 0;
  std::size_t bytes_ = 0;
  Charge memory_{Resource::kCaches};
};

}  // namespace shunt::regex
