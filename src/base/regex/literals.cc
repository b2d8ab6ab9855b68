#include "base/regex/literals.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/tasks/budget.h"
#include "base/text/unicode.h"

namespace shunt::regex {
namespace {

using Kind = Node::Kind;

// A branch of a choice: a text, and perhaps more after it.
struct Word {
  std::string text;
  std::vector<Node> tail;
};

struct TrieBuilder {
  static constexpr int kMostDepth = 32;

  // How many bytes of whole characters two words have in common.
  std::size_t CommonSize(std::string_view a, std::string_view b) const {
    std::size_t size = std::ranges::mismatch(a, b).in1 - a.begin();
    while (!bytes && size > 0 && size < a.size() && IsContinuation(a[size])) --size;
    return size;
  }

  // The words are sorted, and their first `skip` bytes are the same.
  void AddBranches(Node& choice, std::span<Word> words, std::size_t skip, int depth) const {
    CheckStack();
    while (!words.empty()) {
      CheckBudget();
      const std::string& first = words.front().text;
      std::size_t count = 1;
      while (depth < kMostDepth && count < words.size() &&
             CommonSize(first, words[count].text) > skip) {
        ++count;
      }
      const std::size_t shared = CommonSize(first, words[count - 1].text);
      Node text{.kind = Kind::kText, .text = first.substr(skip, shared - skip)};
      Node& branch = choice.children.emplace_back();
      if (shared > skip) branch.children.push_back(std::move(text));
      if (count > 1) {
        branch.children.push_back({.kind = Kind::kChoice});
        AddBranches(branch.children.back(), words.first(count), shared, depth + 1);
      } else {
        std::ranges::move(words.front().tail, std::back_inserter(branch.children));
      }
      words = words.subspan(count);
    }
  }

  bool bytes;
};

// Longer texts give fewer false hits, and each further text costs another pass.
std::size_t Merit(const std::vector<std::string>& texts) {
  if (texts.empty()) return 0;
  const std::size_t shortest = std::ranges::min(texts, {}, &std::string::size).size();
  return texts.size() == 1 ? 2 * shortest : std::min<std::size_t>(2 * shortest, 7) - 1;
}

std::vector<std::string> RequiredByChoice(const Node& choice) {
  constexpr std::size_t kMostTexts = 8;
  std::vector<std::string> all;
  for (const Node& branch : choice.children) {
    const std::vector<std::string> texts = RequiredTexts(branch);
    if (texts.empty() || all.size() + texts.size() > kMostTexts) return {};
    all.insert(all.end(), texts.begin(), texts.end());
  }
  return all;
}

}  // namespace

std::vector<std::string> RequiredTexts(const Node& node) {
  CheckStack();
  if (node.kind == Kind::kText) return {node.text};
  if (node.kind == Kind::kChoice) return RequiredByChoice(node);
  if (node.kind == Kind::kRepeat && node.least == 0) return {};
  std::vector<std::string> best;
  for (const Node& child : node.children) {
    std::vector<std::string> texts = RequiredTexts(child);
    if (Merit(texts) > Merit(best)) best = std::move(texts);
  }
  return best;
}

std::vector<std::string> FurtherTexts(const Node& node, const std::vector<std::string>& best) {
  constexpr std::size_t kMostTexts = 3;
  std::vector<std::string> texts;
  if (node.kind != Kind::kSequence) return texts;
  for (const Node& child : node.children) {
    const bool is_new = child.kind == Kind::kText && best != std::vector{child.text};
    if (is_new && texts.size() < kMostTexts) texts.push_back(child.text);
  }
  return texts;
}

bool IsOnlyTexts(const Node& node) {
  CheckStack();
  if (node.kind == Kind::kText) return true;
  if (node.kind == Kind::kChoice) return std::ranges::all_of(node.children, IsOnlyTexts);
  const bool only_wraps = node.kind == Kind::kGroup || node.kind == Kind::kSequence;
  return only_wraps && node.children.size() == 1 && IsOnlyTexts(node.children.front());
}

TextsFinder::TextsFinder(const std::vector<std::string>& texts, bool fold) {
  for (const std::string& text : texts) finders_.emplace_back(text, fold);
}

void SharePrefixes(Node& choice, const Tree& tree) {
  constexpr std::size_t kFewBranches = 8;
  // Which branch is tried first decides what the groups hold.
  const bool takes_tails = tree.group_count == 0 && choice.children.size() > kFewBranches;
  std::vector<Word> words;
  for (Node& child : std::exchange(choice.children, {})) {
    std::vector<Node>& parts = child.children;
    if (child.kind == Kind::kText) {
      words.push_back({std::move(child.text)});
    } else if (takes_tails && child.kind == Kind::kSequence && !parts.empty() &&
               parts.front().kind == Kind::kText) {
      std::string text = std::move(parts.front().text);
      parts.erase(parts.begin());
      words.push_back({std::move(text), std::move(parts)});
    } else {
      choice.children.push_back(std::move(child));
    }
  }
  std::ranges::sort(words, {}, &Word::text);
  const auto repeats = [](const Word& a, const Word& b) {
    return a.text == b.text && a.tail.empty() && b.tail.empty();
  };
  words.erase(std::ranges::unique(words, repeats).begin(), words.end());
  TrieBuilder{tree.options.bytes}.AddBranches(choice, words, 0, 0);
}

}  // namespace shunt::regex
