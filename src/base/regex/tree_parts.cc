#include "base/regex/tree_parts.h"

#include "base/regex/bracket.h"
#include "base/regex/letter_case.h"
#include "base/tasks/budget.h"
#include "base/text/scan.h"

namespace shunt::regex {
namespace {

Node Between(Edge before, Node inner, Edge after) {
  Node sequence;
  sequence.children.push_back(MakeEdge(before));
  sequence.children.push_back(std::move(inner));
  sequence.children.push_back(MakeEdge(after));
  return sequence;
}

}  // namespace

Node MakeSet(Tree& tree, CharSet set) {
  tree.has_stray_bytes |= set.has_stray_bytes();
  RequireMemory(2 * tree.sets.size() * sizeof(CharSet));
  tree.sets.push_back(std::move(set));
  return {.kind = Node::Kind::kSet, .index = static_cast<std::uint32_t>(tree.sets.size() - 1)};
}

Node MakeDot(Tree& tree, bool takes_newline) {
  CharSet set;
  set.Finish(true, tree.options);
  if (!takes_newline) set.RemoveNewline();
  return MakeSet(tree, std::move(set));
}

Node TakeLiteral(Tree& tree, std::string_view& rest) {
  const RegexOptions& options = tree.options;
  const std::string_view before = rest;
  const Rune rune = TakeRune(rest, options);
  if (rune.code == '\n' && options.newlines == RegexNewlines::kLines) {
    return {.kind = Node::Kind::kChoice};
  }
  if (options.ignore_case && rune.size > 1) {
    const std::u32string letters = SameLetters(rune.code, options);
    if (letters.front() < 0x80)
      return {.kind = Node::Kind::kText, .text = {FoldAscii(static_cast<char>(letters.front()))}};
    if (letters.size() > 1) {
      CharSet set;
      set.AddCharacters(rune.code, rune.code);
      set.Finish(false, options);
      return MakeSet(tree, std::move(set));
    }
  }
  tree.has_stray_bytes |= !rune.valid && !options.bytes;
  Node node{.kind = Node::Kind::kText, .text = std::string(before.substr(0, rune.size))};
  if (options.ignore_case) node.text.front() = FoldAscii(node.text.front());
  return node;
}

Node Wrap(Node outer, Node inner) {
  outer.children.push_back(std::move(inner));
  return outer;
}

Node Unwrap(Node node) {
  if (node.children.size() != 1) return node;
  return std::move(node.children.front());
}

void Append(Node& sequence, Node next) {
  std::vector<Node>& parts = sequence.children;
  if (next.kind == Node::Kind::kText && !parts.empty() && parts.back().kind == Node::Kind::kText) {
    parts.back().text += next.text;
  } else {
    parts.push_back(std::move(next));
  }
}

void AddOuterEdges(Tree& tree) {
  const RegexOptions& options = tree.options;
  if (options.whole_line && options.newlines == RegexNewlines::kOrdinary) {
    tree.root = Between(Edge::kTextStart, std::move(tree.root), Edge::kTextEnd);
  } else if (options.whole_line) {
    tree.root = Between(Edge::kLineStart, std::move(tree.root), Edge::kLineEnd);
  } else if (options.whole_words) {
    tree.root = Between(Edge::kNoWordBefore, std::move(tree.root), Edge::kNoWordAfter);
  }
}

}  // namespace shunt::regex
