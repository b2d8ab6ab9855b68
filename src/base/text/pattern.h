#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace shunt {

struct PatternOptions {
  bool extended = false;  // ?(a|b), *(a|b), +(a|b), @(a|b) and !(a|b), as with extglob.
  bool ignore_case = false;
  bool pathname = false;        // Only a '/' matches a '/'.
  bool leading_period = false;  // Only a '.' matches a first '.', or with `pathname` one after '/'.
};

namespace detail {
struct GlobProgram;
}

// A glob pattern, as bash and fnmatch(3) have it. A backslash quotes the next character, and a
// byte that is not UTF-8 is one character. Any text is a pattern. Immutable and cheap to copy.
class Pattern {
 public:
  struct Span {
    std::size_t begin;
    std::size_t end;
  };
  enum class Length { kShortest, kLongest };

  explicit Pattern(std::string_view text, PatternOptions options = {});

  bool empty() const { return shape_ == Shape::kLiteral && literal_.empty(); }
  // Whether all of `text` matches.
  bool Matches(std::string_view text) const;
  // The size of the start of `text` that matches, for ${x#p} and ${x##p}.
  std::optional<std::size_t> MatchPrefix(std::string_view text, Length length) const;
  // The size of the end of `text` that matches, for ${x%p} and ${x%%p}.
  std::optional<std::size_t> MatchSuffix(std::string_view text, Length length) const;
  // The longest of the leftmost matches at or after `from`, for ${x/p/r}. It may be empty.
  std::optional<Span> Search(std::string_view text, std::size_t from = 0) const;

 private:
  // The common shapes need no program: literal, *literal and literal*.
  enum class Shape { kLiteral, kStarFirst, kStarLast, kProgram };

  bool TakeSimpleShape(std::string_view text, const PatternOptions& options);

  Shape shape_ = Shape::kProgram;
  std::string literal_;
  std::shared_ptr<const detail::GlobProgram> program_;
};

// Whether `text` has an unquoted *, ?, closed bracket or, if `extended`, a group.
bool HasGlobCharacters(std::string_view text, bool extended = false);

// Quotes `text` so that a pattern matches it literally, also inside brackets or a group.
void AppendGlobEscaped(std::string& pattern, std::string_view text);
std::string EscapeGlob(std::string_view text);
// Removes the quoting backslashes.
std::string UnescapeGlob(std::string_view pattern);

}  // namespace shunt
