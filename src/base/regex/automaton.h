#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "base/regex/tree.h"
#include "base/tasks/charge.h"

namespace re2 {
class RE2;
}

namespace shunt::regex {

// A tree given to RE2. What RE2 lacks is widened, so it may find too much but never too little.
class Automaton {
 public:
  enum class Accuracy { kExact, kExactOnAscii, kLoose };

  explicit Automaton(const Tree& tree);
  ~Automaton();

  // False if RE2 cannot take the tree, or could spend too long on `size` bytes: nothing stops it.
  bool CanSearch(std::size_t size) const { return size < size_limit_; }
  bool is_exact() const { return accuracy_ == Accuracy::kExact; }
  // Whether `match`, the text of what Search() found, is the true match.
  bool IsTrueMatch(std::string_view match) const;

  bool Contains(std::string_view text) const;
  std::optional<RegexSpan> Search(std::string_view text, std::size_t from) const;

 private:
  Charge memory_{Resource::kCaches};
  std::unique_ptr<re2::RE2> re2_;
  Accuracy accuracy_ = Accuracy::kExact;
  std::size_t size_limit_ = 0;
};

}  // namespace shunt::regex
