#pragma once

#include <string_view>

#include "base/regex/tree.h"

// What the parsers build a tree from.

namespace shunt::regex {

inline Node MakeEdge(Edge edge) { return {.kind = Node::Kind::kEdge, .edge = edge}; }
Node MakeSet(Tree& tree, CharSet set);
Node MakeDot(Tree& tree, bool takes_newline);
// Removes the next character from `rest`.
Node TakeLiteral(Tree& tree, std::string_view& rest);

Node Wrap(Node outer, Node inner);
// A sequence or a choice of one thing is that thing.
Node Unwrap(Node node);
// Joins adjacent texts.
void Append(Node& sequence, Node next);

// Puts the edges around the root that `whole_line` and `whole_words` ask for.
void AddOuterEdges(Tree& tree);

}  // namespace shunt::regex
