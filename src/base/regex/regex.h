#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace shunt {

enum class RegexSyntax : std::uint8_t {
  kBasic,         // sed, expr.
  kExtended,      // sed -E, and bash's =~.
  kGrepBasic,     // As kBasic, but repetitions may follow each other.
  kGrepExtended,  // As kExtended, but a misplaced operator or brace is no error.
  kAwk,           // gawk's: C escapes, also in brackets; \y for \b; no back-references.
  kEmacs,         // find's default: + and ? are operators, \( \) and \| group and alternate.
  kFixed,
  kPerl,  // Takes the first alternative that matches. The others take the longest match.
};

enum class RegexNewlines : std::uint8_t {
  kOrdinary,   // A character like any other. ^ and $ match only at the ends of the text.
  kNamedOnly,  // As kOrdinary, but . and [^a] do not match it.
  kMultiline,  // sed's M: ^ and $ also match at each one, and . and [^a] do not match it.
  kLines,      // grep's: as kMultiline, and nothing matches it. This makes FindLine() fastest.
};

struct RegexOptions {
  bool operator==(const RegexOptions&) const = default;
  // As with `rg -UP`: after (?-m), kPerl's $ still matches before a last newline.
  bool dollar_is_near_end() const {
    return newlines == RegexNewlines::kMultiline && !is_ripgreps_own;
  }

  RegexSyntax syntax = RegexSyntax::kExtended;
  bool ignore_case = false;
  RegexNewlines newlines = RegexNewlines::kOrdinary;
  bool sed_escapes = false;  // \n \t \r \a \f \v \cX \dNNN \oNNN \xHH, also in brackets.
  bool whole_words = false;  // grep -w.
  bool whole_line = false;   // As if within ^( and )$.
  bool bytes = false;        // Every byte is a character, as under LC_ALL=C.
  // As in ripgrep: kPerl's \w, \d and \b go beyond ASCII, and the other syntaxes follow it, rather
  // than glibc, in words, in spaces and in ignoring case.
  bool unicode_rules = false;
  // A kPerl expression that stands for one of ripgrep's own engine, where ^ also matches after the
  // last newline and nothing backtracks.
  bool is_ripgreps_own = false;
  // For kPerl's Search(): more lines will follow the text. Where they could start or change a
  // match, it gives a span whose end is unset.
  bool is_open_ended = false;
};

// Offsets into the text that was searched.
struct RegexSpan {
  static constexpr std::size_t kUnset = std::string_view::npos;

  // False for a group that took no part in the match.
  bool matched() const { return begin != kUnset; }
  bool empty() const { return begin == end; }
  std::size_t size() const { return end - begin; }
  std::string_view In(std::string_view text) const {
    return matched() ? text.substr(begin, size()) : std::string_view();
  }

  std::size_t begin = kUnset;
  std::size_t end = kUnset;
};

namespace regex {
class Matcher;
}

// A compiled regular expression. Thread-safe and cheap to copy. A byte that is not UTF-8 matches
// only itself. A search that backtracks past its limit ends the line, as any other limit does.
class Regex {
 public:
  // The error is GNU's text, such as "Unmatched ( or \(". Each thread remembers the last few
  // expressions, so a loop may call this on every turn.
  static Expected<Regex> Compile(std::string_view pattern, const RegexOptions& options = {});
  // Matches what any of `patterns` matches, and so nothing if there are none.
  static Expected<Regex> CompileAny(std::span<const std::string> patterns,
                                    const RegexOptions& options);

  // Whether there is a match anywhere in `text`. Faster than asking where.
  bool Contains(std::string_view text) const;
  // The leftmost match at or after `from`. What precedes `from` still counts for ^ and \b.
  std::optional<RegexSpan> Search(std::string_view text, std::size_t from = 0) const;
  // On a match, `groups` holds the whole match and then each of the group_count() groups.
  bool Search(std::string_view text, std::size_t from, std::vector<RegexSpan>& groups) const;
  // The first line that contains a match, without its delimiter. A line starts at `from`.
  std::optional<RegexSpan> FindLine(std::string_view lines, std::size_t from,
                                    char delimiter = '\n') const;
  // The same, but it appends to `found`, and may go on to later lines where that is cheaper.
  // Returns where it has stopped: past `from`, at a line's start or the end.
  std::size_t FindLines(std::string_view lines, std::size_t from, char delimiter,
                        std::vector<RegexSpan>& found) const;

  std::size_t group_count() const;
  // The number of a kPerl group by its name.
  std::optional<std::size_t> FindGroup(std::string_view name) const;
  // What GNU grep warns of, such as "* at start of expression".
  std::span<const std::string> warnings() const;

 private:
  explicit Regex(std::shared_ptr<const regex::Matcher> matcher) : matcher_(std::move(matcher)) {}

  std::shared_ptr<const regex::Matcher> matcher_;
};

// Quotes `text` so that a kExtended or kPerl expression matches it literally, outside brackets.
void AppendRegexEscaped(std::string& pattern, std::string_view text);

}  // namespace shunt
