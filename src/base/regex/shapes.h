#pragma once

#include <vector>

#include "base/regex/tree.h"
#include "base/text/shape_finder.h"

namespace shunt::regex {

// Every match holds one of `shapes`.
struct Clue {
  std::vector<Shape> shapes;
  bool starts_match = false;  // A line that matches has a match which starts with the shape.
  bool is_proof = false;      // A line that holds one matches.
  // The first items of the expression. The shape starts within them, or just after.
  std::vector<const Node*> lead;
};

// The few most telling ones. They refer to the tree.
std::vector<Clue> FindClues(const Tree& tree);

}  // namespace shunt::regex
