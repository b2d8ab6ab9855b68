#include "base/regex/literals.h"

#include <algorithm>

#include "base/budget.h"

namespace shunt::regex {
namespace {

using Kind = Node::Kind;
using Words = std::span<const std::string>;

struct TrieBuilder {
  static constexpr int kMostDepth = 32;

  // How many bytes of whole characters two words have in common.
  std::size_t CommonSize(std::string_view a, std::string_view b) const {
    std::size_t size = std::ranges::mismatch(a, b).in1 - a.begin();
    while (!bytes && size > 0 && size < a.size() && (a[size] & 0xC0) == 0x80) --size;
    return size;
  }

  // The words are sorted and distinct, and their first `skip` bytes are the same.
  void AddBranches(Node& choice, Words words, std::size_t skip, int depth) const {
    CheckStack();
    while (!words.empty()) {
      CheckBudget();
      const std::string& first = words.front();
      std::size_t count = 1;
      while (depth < kMostDepth && count < words.size() && CommonSize(first, words[count]) > skip) {
        ++count;
      }
      const std::size_t shared = CommonSize(first, words[count - 1]);
      Node text{.kind = Kind::kText, .text = first.substr(skip, shared - skip)};
      Node& branch = choice.children.emplace_back();
      if (shared > skip) branch.children.push_back(std::move(text));
      if (count > 1) {
        branch.children.push_back({.kind = Kind::kChoice});
        AddBranches(branch.children.back(), words.first(count), shared, depth + 1);
      }
      words = words.subspan(count);
    }
  }

  bool bytes;
};

}  // namespace

std::string_view RequiredText(const Node& node) {
  CheckStack();
  if (node.kind == Kind::kText) return node.text;
  if (node.kind == Kind::kChoice && node.children.size() != 1) return {};
  if (node.kind == Kind::kRepeat && node.least == 0) return {};
  std::string_view longest;
  for (const Node& child : node.children) {
    const std::string_view text = RequiredText(child);
    if (text.size() > longest.size()) longest = text;
  }
  return longest;
}

void SharePrefixes(Node& choice, bool bytes) {
  std::vector<std::string> words;
  for (Node& child : choice.children) {
    if (child.kind == Kind::kText) words.push_back(std::move(child.text));
  }
  std::erase_if(choice.children, [](const Node& child) { return child.kind == Kind::kText; });
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  TrieBuilder{bytes}.AddBranches(choice, words, 0, 0);
}

}  // namespace shunt::regex
