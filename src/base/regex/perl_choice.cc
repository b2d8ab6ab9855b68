// More patterns than PCRE2 can compile as one.
#include <algorithm>

#include "base/regex/matcher.h"
#include "base/regex/tree.h"

namespace shunt::regex {
namespace {

class PerlChoice final : public Matcher {
 public:
  PerlChoice(std::span<const std::string> patterns, const RegexOptions& options)
      : first_(MakePerlChoice(patterns.first(patterns.size() / 2), options)),
        second_(MakePerlChoice(patterns.subspan(patterns.size() / 2), options)) {}

  bool Contains(std::string_view text) const override {
    CheckBudget();
    return first_->Contains(text) || second_->Contains(text);
  }

  std::optional<RegexSpan> Search(std::string_view text, std::size_t from,
                                  std::vector<RegexSpan>* groups) const override {
    CheckBudget();
    const std::optional<RegexSpan> one = first_->Search(text, from, nullptr);
    const std::optional<RegexSpan> other =
        one && one->begin == from ? std::nullopt : second_->Search(text, from, nullptr);
    const bool is_first = !other || (one && one->begin <= other->begin);
    if (groups == nullptr) return is_first ? one : other;
    const std::optional<RegexSpan> match =
        (is_first ? first_ : second_)->Search(text, from, groups);
    groups->resize(group_count() + 1);
    return match;
  }

  std::size_t group_count() const override {
    return std::max(first_->group_count(), second_->group_count());
  }

  std::optional<std::size_t> FindGroup(std::string_view name) const override {
    const std::optional<std::size_t> number = first_->FindGroup(name);
    return number ? number : second_->FindGroup(name);
  }

 private:
  const std::shared_ptr<const Matcher> first_;
  const std::shared_ptr<const Matcher> second_;
};

}  // namespace

std::shared_ptr<const Matcher> MakePerlChoice(std::span<const std::string> patterns,
                                              const RegexOptions& options) {
  constexpr std::size_t kMostAtOnce = 1000;
  CheckBudget();
  try {
    if (patterns.size() <= kMostAtOnce) return MakePerlMatcher(patterns, options);
  } catch (const SyntaxError&) {
    if (patterns.size() < 2) throw;
  }
  return std::make_shared<PerlChoice>(patterns, options);
}

}  // namespace shunt::regex
