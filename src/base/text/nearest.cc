#include "base/text/nearest.h"

#include <algorithm>
#include <numeric>

namespace shunt {
namespace {

// Keeps the quadratic search short on input that cannot be a name.
constexpr std::size_t kLongestWord = 256;

std::string FoldCase(std::string_view word) {
  std::string folded(word);
  for (char& c : folded) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return folded;
}

// Counts insertions, deletions, replacements and swaps of neighbours.
std::size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

// "policy" for "route_policy", or "environment" for "env".
bool IsPartOf(std::string_view part, std::string_view whole) {
  return part.size() >= 3 && (whole.starts_with(part) || whole.ends_with(part));
}

}  // namespace

std::string_view NearestWord(std::string_view word,
                             const std::vector<std::string_view>& candidates) {
  if (word.size() > kLongestWord) return {};
  const std::string typed = FoldCase(word);
  const std::size_t tolerance = std::max<std::size_t>(1, (typed.size() + 1) / 3);
  std::string_view nearest;
  std::size_t least = tolerance + 2;
  for (const std::string_view candidate : candidates) {
    if (candidate.size() > kLongestWord) continue;
    const std::string meant = FoldCase(candidate);
    std::size_t distance = EditDistance(typed, meant);
    if (distance > tolerance) {
      if (!IsPartOf(typed, meant) && !IsPartOf(meant, typed)) continue;
      distance = tolerance + 1;
    }
    if (distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string SuggestWord(std::string_view word, const std::vector<std::string_view>& candidates) {
  if (const std::string_view nearest = NearestWord(word, candidates); !nearest.empty()) {
    return "; did you mean '" + std::string(nearest) + "'?";
  }
  std::string text;
  for (const std::string_view candidate : candidates) {
    text += text.empty() ? "; expected one of: " : ", ";
    text += candidate;
  }
  return text;
}

}  // namespace shunt
