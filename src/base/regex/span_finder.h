#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "base/regex/span_dfa.h"
#include "base/text/shape_finder.h"

namespace shunt::regex {

// Finds the match that Perl would, in a time that grows with the text and no faster. It skips to a
// shape that every match holds, goes back to where a match might start, and runs a DFA from there.
// It refers to the tree. One thread uses it at a time.
class SpanFinder {
 public:
  explicit SpanFinder(const Tree& tree);

  struct Finding {
    enum class Kind : std::uint8_t {
      kNothing,
      // It is `span`, whose end is unset if only more text can settle it.
      kMatch,
      // No match starts before `span`. One may start in it, both ends included, or later.
      kCandidate,
    };
    Kind kind = Kind::kNothing;
    RegexSpan span;
    std::size_t skipped = 0;  // PCRE2 would start that match so many bytes earlier, before a \K.
  };
  // It has only candidates if the tree is loose, or needs too many states.
  Finding Find(std::string_view text, std::size_t from);

 private:
  struct Filter {
    ShapeFinder shapes;
    SpanDfa lead;  // For the expression up to the item in which they start, backwards.
  };

  // Of the whole tree, with what it only looks at.
  Finding FindWhole(std::string_view text, std::size_t from);
  void ChooseFilter(std::string_view sample);
  // Moves `from` to where a match may start, and returns where its shape then lies, or kNone.
  std::size_t Skip(std::string_view text, std::size_t& from);
  Finding Starting(std::optional<SpanDfa::Start> start, RegexSpan bounds) const;
  Finding WithoutLookAhead(std::string_view text, Finding match);
  Finding Conclude(std::string_view text, std::size_t from, const SpanDfa::Answer& answer);

  const Tree& tree_;
  std::optional<SpanDfa> forwards_;
  std::optional<SpanDfa> backwards_;
  std::optional<SpanDfa> ahead_;  // Backwards, for what the tree only looks at.
  std::unique_ptr<Filter> filter_;
  std::size_t sample_size_ = 0;
  std::ptrdiff_t bytes_spared_ = 0;  // By the filter, less its costs.
};

}  // namespace shunt::regex
