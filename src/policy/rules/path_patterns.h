#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/text/pattern.h"

namespace shunt::policy {

// Why `pattern` could never match a path, if so.
Expected<void> CheckPathPattern(std::string_view pattern);

// The path patterns of a profile, indexed so that a lookup does not depend on how many there are.
//
// A pattern that starts with a slash is a glob over the whole path, whose `*` also matches slashes.
// Any other is a glob over one name at any depth. Each covers the subtree of what it matches.
class PathPatterns {
 public:
  struct Match {
    std::size_t id;
    std::size_t depth;  // How many whole components the pattern starts with before any glob.
  };

  // `pattern` has passed CheckPathPattern().
  void Add(std::string_view pattern, std::size_t id);
  bool empty() const { return empty_; }

  // Every pattern that covers `path`, perhaps more than once.
  void Find(std::string_view path, std::vector<Match>& matches) const;
  // The greatest depth of a pattern whose literal start reaches `path`, or 0.
  std::size_t DeepestThrough(std::string_view path) const;
  // Whether what lies below `directory` could be covered on account of where it lies.
  bool MayCoverBelow(std::string_view directory) const;

 private:
  // A hash of each pair of neighbouring bytes. A glob can only match a path that has all of its
  // own.
  using Pairs = std::array<bool, 256>;

  struct Glob {
    Glob(std::string_view text, Match its_match);
    bool MayMatch(const Pairs& present) const;

    Pattern pattern;
    Match match;
    std::vector<std::uint8_t> pairs;
  };

  // One directory that the literal start of some pattern names.
  struct Node {
    std::map<std::string, std::size_t, std::less<>> children;
    std::size_t deepest = 0;
    std::vector<Match> literals;
    std::vector<Glob> globs;  // Over the rest of the path.
  };

  // Calls `visit(node, rest of the path)` from the root down. Returns the node of `path` itself.
  template <typename Visit>
  const Node* Descend(std::string_view path, Visit visit) const;
  static void AddPairs(std::string_view text, Pairs& pairs);
  void FindNames(std::string_view path, const Pairs& present, std::vector<Match>& matches) const;

  bool empty_ = true;
  std::vector<Node> nodes_{1};
  std::vector<Glob> names_;
  // Indexes into `names_`, by the byte that a name must end in. Under 0, those that allow any.
  std::vector<std::vector<std::size_t>> names_by_last_byte_;
};

}  // namespace shunt::policy
