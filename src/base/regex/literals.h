#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/regex/tree.h"
#include "base/text/scan.h"

namespace shunt::regex {

// A few texts of which every match contains one, as long as can be found. Empty if none is known.
std::vector<std::string> RequiredTexts(const Node& node);

// The texts in a sequence, other than `best`, which every match contains as well.
std::vector<std::string> FurtherTexts(const Node& node, const std::vector<std::string>& best);
// Whether the expression matches just the texts that RequiredTexts() gives.
bool IsOnlyTexts(const Node& node);

// Finds the first of a few texts.
class TextsFinder {
 public:
  TextsFinder(const std::vector<std::string>& texts, bool fold);

  // `from` itself if there are no texts.
  std::size_t Find(std::string_view text, std::size_t from = 0) const {
    if (finders_.size() == 1) return finders_.front().Find(text, from);
    return finders_.empty() ? from : Finder::FindAny(finders_, text, from);
  }
  bool empty() const { return finders_.empty(); }

 private:
  std::vector<Finder> finders_;
};

// Turns the texts that start a choice's branches into a trie, so that thousands cost little more
// than one.
void SharePrefixes(Node& choice, const Tree& tree);

}  // namespace shunt::regex
