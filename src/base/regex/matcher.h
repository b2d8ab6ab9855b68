#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/regex/regex.h"
#include "base/regex/tree.h"
#include "base/tasks/budget.h"

namespace shunt::regex {

// The engine behind a Regex, whose methods these are.
class Matcher {
 public:
  virtual ~Matcher() = default;

  virtual bool Contains(std::string_view text) const = 0;
  // `groups` may be null.
  virtual std::optional<RegexSpan> Search(std::string_view text, std::size_t from,
                                          std::vector<RegexSpan>* groups) const = 0;
  std::optional<RegexSpan> FindLine(std::string_view lines, std::size_t from, char delimiter) const;
  virtual std::size_t FindLines(std::string_view lines, std::size_t from, char delimiter,
                                std::vector<RegexSpan>& found) const;

  // Whether it holds so much that its session is charged, which must not outlast its use.
  bool is_large() const { return charge_.bytes() > 0; }
  virtual std::size_t group_count() const = 0;
  virtual std::optional<std::size_t> FindGroup(std::string_view /*name*/) const { return {}; }
  virtual std::span<const std::string> warnings() const { return {}; }

 protected:
  // A position at or after `from` before whose line no line matches, or npos if none does.
  virtual std::size_t FindCandidate(std::string_view /*lines*/, std::size_t from,
                                    char /*delimiter*/, bool& /*is_certain*/) const {
    return from;
  }

  void ChargeFor(std::size_t bytes) {
    constexpr std::size_t kNegligible = 16 << 10;
    if (bytes > kNegligible) charge_.Set(bytes);
  }

 private:
  MemoryCharge charge_;
};

// Null unless the patterns are many plain texts.
std::shared_ptr<const Matcher> MakeListMatcher(std::span<const std::string> patterns,
                                               const RegexOptions& options);
// These throw SyntaxError.
std::shared_ptr<const Matcher> MakePosixMatcher(Tree tree);
// As the next, for any number of patterns.
std::shared_ptr<const Matcher> MakePerlChoice(std::span<const std::string> patterns,
                                              const RegexOptions& options);
std::shared_ptr<const Matcher> MakePerlMatcher(std::span<const std::string> patterns,
                                               const RegexOptions& options);

}  // namespace shunt::regex
