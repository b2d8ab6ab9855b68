#include "base/regex/shapes.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "base/tasks/budget.h"
#include "base/text/scan.h"
#include "base/text/text.h"

namespace shunt::regex {
namespace {

using NodeKind = Node::Kind;

// All that a node matches, or more than that.
struct Spellings {
  bool is_empty() const { return std::ranges::any_of(shapes, &Shape::empty); }

  // False, with nothing changed, if they would be too many.
  bool Append(const Spellings& next) {
    if (shapes.size() * next.shapes.size() > kMostShapes) return false;
    starts_with_edge |= next.starts_with_edge && is_empty();
    std::vector<Shape> longer;
    for (const Shape& start : shapes) {
      for (const Shape& end : next.shapes) {
        Shape& both = longer.emplace_back(start);
        both.insert(both.end(), end.begin(), end.end());
        is_exact &= both.size() <= kLongestShape;
        both.resize(std::min(both.size(), kLongestShape));
      }
    }
    shapes = std::move(longer);
    is_exact &= next.is_exact;
    return true;
  }

  std::vector<Shape> shapes{1};  // One that is as long as can be may stand for longer ones.
  bool is_exact = true;
  bool starts_with_edge = false;  // Which depends on the text before it.
};

// How rarely the weakest shape would be met in random text, as a number of bits.
double MeritOf(const Clue& clue) {
  double least = HUGE_VAL;
  for (const Shape& shape : clue.shapes) {
    double bits = 0;
    for (const std::bitset<256>& bytes : shape)
      bits += std::max(0.0, 6 - std::log2(static_cast<double>(bytes.count() | 1)));
    least = std::min(least, bits);
  }
  return least - std::log2(static_cast<double>(clue.shapes.size()));
}

void Flatten(const Node& node, std::vector<const Node*>& items) {
  CheckStack();
  if (node.kind != NodeKind::kSequence && node.kind != NodeKind::kGroup)
    return items.push_back(&node);
  for (const Node& child : node.children) Flatten(child, items);
}

class Survey {
 public:
  explicit Survey(const Tree& tree) : tree_(tree) {}

  // The best first.
  std::vector<Clue> CluesIn(const Node& node, bool is_root) const {
    CheckStack();
    std::vector<const Node*> items;
    Flatten(node, items);
    std::vector<Clue> clues;
    Spellings run;
    bool is_start = is_root && !tree_.has_stray_bytes && !tree_.has_back_references;
    std::size_t first = 0;  // Where `run` began.
    const auto up_to = [&](std::size_t last) {
      return std::vector(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(last + 1));
    };
    const auto end_run = [&](bool is_last) {
      is_start &= !run.starts_with_edge;
      const bool is_proof = is_start && is_last && run.is_exact;
      if (!run.is_empty())
        clues.push_back({std::move(run.shapes), is_start, is_proof, up_to(first)});
      run = {};
      is_start = false;
    };
    for (std::size_t at = 0; at < items.size() && clues.size() < kMostWeighed; ++at) {
      const Node& item = *items[at];
      const bool repeats = item.kind == NodeKind::kRepeat;
      // At either end, what repeats more often than it must makes no other line match.
      const bool is_outer = is_root && (at == 0 || at + 1 == items.size());
      const bool is_anchor = is_outer && tree_.options.newlines == RegexNewlines::kLines &&
                             item.kind == NodeKind::kEdge &&
                             item.edge == (at == 0 ? Edge::kLineStart : Edge::kLineEnd);
      const std::optional<Spellings> whole = is_anchor ? Spellings{{{std::bitset<256>().set('\n')}}}
                                             : repeats && is_outer ? Repeated(item, item.least)
                                                                   : SpellingsOf(item);
      if (whole && run.Append(*whole)) continue;
      const std::optional<Spellings> least = repeats ? Repeated(item, item.least) : std::nullopt;
      if (!whole) run.Append(least.value_or(StartOf(item)));
      end_run(/*is_last=*/false);
      first = at;
      if (whole || least) {
        run = whole ? *whole : *least;
      } else if (std::optional<Clue> inner = ClueWithin(item)) {
        clues.emplace_back(*std::move(inner)).lead = up_to(at);
      }
    }
    end_run(/*is_last=*/true);
    std::erase_if(clues, [](const Clue& clue) { return clue.shapes.empty(); });
    std::ranges::stable_sort(clues, std::greater(), MeritOf);
    return clues;
  }

 private:
  static constexpr std::size_t kMostWeighed = 16;

  std::optional<Clue> ClueWithin(const Node& node) const {
    if (node.kind != NodeKind::kChoice && (node.kind != NodeKind::kRepeat || node.least == 0))
      return std::nullopt;
    Clue all;
    for (const Node& branch : node.children) {
      const std::vector<Clue> clues = CluesIn(branch, /*is_root=*/false);
      if (clues.empty() || all.shapes.size() + clues[0].shapes.size() > kMostShapes) return {};
      all.shapes.insert(all.shapes.end(), clues[0].shapes.begin(), clues[0].shapes.end());
    }
    return all;
  }

  // The first byte of a set that has too many characters to spell.
  Spellings StartOf(const Node& node) const {
    const Node& first = node.kind == NodeKind::kRepeat && node.least > 0 ? node.children[0] : node;
    if (first.kind != NodeKind::kSet) return {};
    std::bitset<256> bytes;
    for (unsigned byte = 0; byte < bytes.size(); ++byte)
      bytes[byte] = byte >= 0x80 || tree_.sets[first.index].HasByte(byte);
    return {{{bytes}}};
  }

  std::optional<Spellings> SpellingsOf(const Node& node) const {
    CheckStack();
    CheckBudget();
    switch (node.kind) {
      case NodeKind::kText: return OfText(node.text);
      case NodeKind::kSet: return OfSet(tree_.sets[node.index]);
      case NodeKind::kEdge: return Spellings{.is_exact = false, .starts_with_edge = true};
      case NodeKind::kRepeat: return Repeated(node, node.most);
      case NodeKind::kChoice: return OfChoice(node);
      case NodeKind::kBackReference: return std::nullopt;
      case NodeKind::kSequence:
      case NodeKind::kGroup: break;
    }
    Spellings all;
    for (const Node& child : node.children) {
      const std::optional<Spellings> next = SpellingsOf(child);
      if (!next || !all.Append(*next)) return std::nullopt;
    }
    return all;
  }

  std::optional<Spellings> OfChoice(const Node& choice) const {
    Spellings all{.shapes = {}};
    for (const Node& child : choice.children) {
      const std::optional<Spellings> branch = SpellingsOf(child);
      if (!branch || all.shapes.size() + branch->shapes.size() > kMostShapes) return std::nullopt;
      all.shapes.insert(all.shapes.end(), branch->shapes.begin(), branch->shapes.end());
      all.is_exact &= branch->is_exact;
      all.starts_with_edge |= branch->starts_with_edge;
    }
    return all;
  }

  std::optional<Spellings> Repeated(const Node& repeat, std::uint32_t most) const {
    constexpr std::uint32_t kMostChoices = 3;
    if (most == 0) return Spellings();
    if (most > 2 * kLongestShape || most - repeat.least > kMostChoices) return std::nullopt;
    const std::optional<Spellings> once = SpellingsOf(repeat.children.front());
    if (!once) return std::nullopt;
    Spellings all{.shapes = {}};
    Spellings copies;
    for (std::uint32_t count = 0; count <= most; ++count) {
      if (count > 0 && !copies.Append(*once)) return std::nullopt;
      if (count >= repeat.least)
        all.shapes.insert(all.shapes.end(), copies.shapes.begin(), copies.shapes.end());
    }
    all.is_exact = copies.is_exact;
    all.starts_with_edge = copies.starts_with_edge;
    return all.shapes.size() <= kMostShapes ? std::optional(all) : std::nullopt;
  }

  Spellings OfText(std::string_view text) const {
    Spellings one{.is_exact = text.size() <= kLongestShape};
    for (const char byte : text.substr(0, kLongestShape)) {
      std::bitset<256>& bytes = one.shapes[0].emplace_back().set(static_cast<unsigned char>(byte));
      if (tree_.options.ignore_case && IsAlpha(byte)) bytes.set(byte ^ 0x20);
    }
    return one;
  }

  // The characters of one size share a shape.
  static std::optional<Spellings> OfSet(const CharSet& set) {
    const std::optional<std::vector<char32_t>> wide = set.FewBeyondAscii();
    if (!wide || set.has_stray_bytes()) return std::nullopt;
    std::map<std::size_t, Shape> by_size;
    for (unsigned byte = 0; byte < 256; ++byte) {
      if (set.HasByte(byte)) by_size.try_emplace(1, 1).first->second[0].set(byte);
    }
    for (const char32_t code : *wide) {
      std::string text;
      AppendRune(text, code);
      Shape& shape = by_size.try_emplace(text.size(), text.size()).first->second;
      for (std::size_t at = 0; at < text.size(); ++at)
        shape[at].set(static_cast<unsigned char>(text[at]));
    }
    Spellings all{.shapes = {}, .is_exact = wide->size() <= 1};
    for (auto& [size, shape] : by_size) all.shapes.push_back(std::move(shape));
    return all;
  }

  const Tree& tree_;
};

}  // namespace

std::vector<Clue> FindClues(const Tree& tree) {
  constexpr std::size_t kMostClues = 3;
  std::vector<Clue> clues = Survey(tree).CluesIn(tree.root, /*is_root=*/true);
  clues.resize(std::min(clues.size(), kMostClues));
  return clues;
}

}  // namespace shunt::regex
