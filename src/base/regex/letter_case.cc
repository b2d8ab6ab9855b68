#include "base/regex/letter_case.h"

#include <algorithm>
#include <map>

#include "base/tasks/budget.h"
#include "base/text/unicode.h"

namespace shunt::regex {
namespace {

using Kind = Node::Kind;

// No letter has one of these as its other case, though they have one.
constexpr std::u32string_view kOneWay =
    U"\u00b5\u0131\u017f\u01c5\u01c8\u01cb\u01f2\u0345\u03c2\u03d0\u03d1\u03d5\u03d6\u03f0\u03f1"
    U"\u03f4\u03f5\u1c80\u1c81\u1c82\u1c83\u1c84\u1c85\u1c86\u1c87\u1c88\u1e9b\u1e9e\u1fbe\u2126"
    U"\u212a\u212b";

// What two letters that are the same have in common.
char32_t KeyOf(char32_t code, const RegexOptions& options) {
  if (!options.unicode_rules) return ToUpper(code);
  return code == U'ı' || code == U'İ' ? code : ToLower(ToUpper(code));
}

class Splitter {
 public:
  explicit Splitter(Tree& tree) : tree_(tree), letters_(tree.options.unicode_rules ? "ks" : "is") {}

  void Split(Node& node) {
    CheckStack();
    CheckBudget();
    if (HasTwins(node)) {
      Node sequence;
      AppendPieces(node.text, sequence.children);
      node = sequence.children.size() == 1 ? std::move(sequence.children[0]) : std::move(sequence);
      return;
    }
    // The pieces stand in the text's own sequence, where the search for required texts looks.
    for (Node& child : std::exchange(node.children, {})) {
      if (node.kind == Kind::kSequence && HasTwins(child)) {
        AppendPieces(child.text, node.children);
      } else {
        Split(node.children.emplace_back(std::move(child)));
      }
    }
  }

 private:
  bool HasTwins(const Node& node) const {
    return node.text.find_first_of(letters_) != std::string::npos;
  }

  void AppendPieces(std::string_view text, std::vector<Node>& pieces) {
    while (!text.empty()) {
      charge_.Add(2 * sizeof(Node));
      const std::string_view plain = text.substr(0, text.find_first_of(letters_));
      pieces.push_back(plain.empty() ? Node{.kind = Kind::kSet, .index = SetOf(text.front())}
                                     : Node{.kind = Kind::kText, .text = std::string(plain)});
      text.remove_prefix(std::max<std::size_t>(plain.size(), 1));
    }
  }

  std::uint32_t SetOf(char letter) {
    const auto [known, is_new] = sets_.try_emplace(letter, tree_.sets.size());
    if (is_new) {
      CharSet& set = tree_.sets.emplace_back();
      set.AddCharacters(letter, letter);
      set.Finish(false, tree_.options);
    }
    return known->second;
  }

  Tree& tree_;
  const std::string_view letters_;
  std::map<char, std::uint32_t> sets_;
  MemoryCharge charge_;
};

}  // namespace

std::u32string SameLetters(char32_t code, const RegexOptions& options) {
  const char32_t upper = ToUpper(code);
  const char32_t lower = ToLower(code);
  if (upper == lower && code != U'ß') return {code};
  std::u32string letters{code, upper, lower, ToLower(upper), ToUpper(lower)};
  letters += kOneWay;
  const char32_t key = KeyOf(code, options);
  std::erase_if(letters, [&](char32_t other) { return KeyOf(other, options) != key; });
  std::ranges::sort(letters);
  letters.erase(std::ranges::unique(letters).begin(), letters.end());
  return letters;
}

void SplitAtWideTwins(Tree& tree) {
  Splitter splitter(tree);
  splitter.Split(tree.root);
  if (tree.ahead) splitter.Split(*tree.ahead);
}

}  // namespace shunt::regex
