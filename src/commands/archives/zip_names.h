#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/pattern.h"

// What zip and unzip share.

namespace shunt::commands {

// A list of patterns that remembers which ones have matched.
class NamePatterns {
 public:
  explicit NamePatterns(std::span<const std::string> texts, bool ignore_case = false);

  bool empty() const { return texts_.empty(); }
  bool Match(std::string_view name);
  std::vector<std::string_view> Unmatched() const;

 private:
  std::span<const std::string> texts_;
  std::vector<Pattern> patterns_;
  std::vector<bool> matched_;
};

// Repeats each of the `options` before every word that follows it, up to the next option.
void SpreadLists(std::vector<std::string>& words, std::span<const std::string_view> options);

}  // namespace shunt::commands
